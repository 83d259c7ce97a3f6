import { at } from '../../usage/tokens.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

/** What Claude Code writes in the user's name. */
const NOT_A_PROMPT = /^(<(command-|local-command-|bash-|task-notification|system-reminder)|\[Request interrupted)/;

export const claude: TranscriptFormat = {
  find: (id, history) => {
    const project = history.list('.').find((folder) => history.list(folder).includes(`${id}.jsonl`));
    return project && `${project}/${id}.jsonl`;
  },
  entries: (history, path) => entriesOfLines(history, path, read),
};

function read(line: unknown): Entry[] {
  if (['isSidechain', 'isMeta', 'isCompactSummary', 'isApiErrorMessage'].some((flag) => at(line, flag))) return [];
  const content = at(line, 'message', 'content');
  if (at(line, 'type') === 'user') return said('prompt', content).filter(({ text }) => !NOT_A_PROMPT.test(text));
  if (at(line, 'type') !== 'assistant' || at(line, 'message', 'model') === '<synthetic>') return [];
  return listOf(content).flatMap((block) =>
    at(block, 'type') === 'tool_use' ? called(at(block, 'name'), at(block, 'input')) : said('reply', [block]),
  );
}
