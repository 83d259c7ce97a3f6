import { basename } from 'node:path';
import { at } from '../../usage/tokens.ts';
import {
  called,
  entriesOfLines,
  type Entry,
  listOf,
  replaceValue,
  said,
  type TranscriptFormat,
  wholeLines,
} from './format.ts';

/** What Claude Code writes in the user's name. */
const NOT_A_PROMPT = /^(<(command-|local-command-|bash-|task-notification|system-reminder)|\[Request interrupted)/;

const MAX_FOLDER_NAME = 200;

export const claude: TranscriptFormat = {
  find: (id, history) => {
    const project = history.list('.').find((folder) => history.list(folder).includes(`${id}.jsonl`));
    return project && `${project}/${id}.jsonl`;
  },
  entries: (history, path) => entriesOfLines(history, path, read),
  copying: {
    path: ({ id, dir }) => `${dir.replace(/[^a-zA-Z0-9]/g, '-').slice(0, MAX_FOLDER_NAME)}/${id}.jsonl`,
    text: (history, path, { id }) => replaceValue(wholeLines(history, path), basename(path, '.jsonl'), id),
  },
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
