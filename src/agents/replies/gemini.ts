import { at } from '../../usage/tokens.ts';
import { inside } from '../transcripts.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

export const gemini: TranscriptFormat = {
  find: (id, history) => {
    const chats = history.list('.').map((project) => `${project}/chats`);
    return inside(history, chats).findLast((path) => path.endsWith(`-${id.slice(0, 8)}.jsonl`));
  },
  entries: (history, path) => {
    // A message is written again whenever it changes, and so is the whole list.
    const seen = new Set<unknown>();
    const isLatest = (message: unknown): boolean => seen.size < seen.add(at(message, 'id')).size;
    return entriesOfLines(history, path, (line) =>
      [line, ...listOf(at(line, '$set', 'messages'))].filter(isLatest).flatMap(read),
    );
  },
  isInScrollback: true,
};

function read(message: unknown): Entry[] {
  const [type, content] = [at(message, 'type'), at(message, 'content')];
  if (type === 'user') return said('prompt', content).filter(({ text }) => !text.startsWith('<session_context>'));
  if (type !== 'gemini') return [];
  const calls = listOf(at(message, 'toolCalls')).flatMap((call) => called(at(call, 'name'), at(call, 'args')));
  return [...said('reply', content), ...calls];
}
