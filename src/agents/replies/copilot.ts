import { at } from '../../usage/tokens.ts';
import { called, entriesOfLines, type Entry, listOf, said, type TranscriptFormat } from './format.ts';

export const copilot: TranscriptFormat = {
  find: (id, history) => (history.list(id).includes('events.jsonl') ? `${id}/events.jsonl` : undefined),
  entries: (history, path) => entriesOfLines(history, path, read),
};

function read(event: unknown): Entry[] {
  const [type, data] = [at(event, 'type'), at(event, 'data')];
  if (at(event, 'agentId') || at(data, 'parentToolCallId')) return [];
  if (type === 'user.message') return said('prompt', at(data, 'content'));
  if (type !== 'assistant.message') return [];
  const calls = listOf(at(data, 'toolRequests')).flatMap((call) => called(at(call, 'name'), at(call, 'arguments')));
  return [...said('reply', at(data, 'content')), ...calls];
}
