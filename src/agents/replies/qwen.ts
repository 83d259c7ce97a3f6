import { at } from '../../usage/tokens.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

export const qwen: TranscriptFormat = {
  find: (id, history) => {
    const project = history.list('.').find((folder) => history.list(`${folder}/chats`).includes(`${id}.jsonl`));
    return project && `${project}/chats/${id}.jsonl`;
  },
  entries: (history, path) => entriesOfLines(history, path, read),
};

function read(line: unknown): Entry[] {
  const [type, parts] = [at(line, 'type'), listOf(at(line, 'message', 'parts'))];
  if (type === 'user') return said('prompt', parts);
  if (type !== 'assistant') return [];
  const calls = parts.flatMap((part) => called(at(part, 'functionCall', 'name'), at(part, 'functionCall', 'args')));
  return [...said('reply', parts), ...calls];
}
