import { at } from '../../usage/tokens.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

export const vibe: TranscriptFormat = {
  // Each of a session's conversations has a folder, whose name goes on with the time at which it began.
  find: (id, history) => {
    const folders = history.list('.').filter((name) => name.startsWith(`session_${id}`));
    const latest = folders.sort().at(-1);
    return latest && `${latest}/messages.jsonl`;
  },
  entries: (history, path) => entriesOfLines(history, path, read),
};

function read(message: unknown): Entry[] {
  const [role, content] = [at(message, 'role'), at(message, 'content')];
  if (role === 'user' && !at(message, 'injected')) return said('prompt', content);
  if (role !== 'assistant') return [];
  const calls = listOf(at(message, 'tool_calls')).map((call) => at(call, 'function'));
  return [...said('reply', content), ...calls.flatMap((call) => called(at(call, 'name'), at(call, 'arguments')))];
}
