import { at } from '../../usage/tokens.ts';
import { inside } from '../transcripts.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

export const pi: TranscriptFormat = {
  // Each session has a folder, in which a conversation's name begins with its time.
  find: (id, history) =>
    inside(history, [`sandmux-${id}`])
      .sort()
      .findLast((path) => path.endsWith('.jsonl')),
  entries: (history, path) => entriesOfLines(history, path, (line) => read(at(line, 'message'))),
  isInScrollback: true,
};

function read(message: unknown): Entry[] {
  const [role, content] = [at(message, 'role'), at(message, 'content')];
  if (role === 'user') return said('prompt', content);
  if (role !== 'assistant') return [];
  const calls = listOf(content).flatMap((part) => called(at(part, 'name'), at(part, 'arguments')));
  return [...said('reply', content), ...calls];
}
