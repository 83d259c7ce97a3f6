import { at } from '../../usage/tokens.ts';
import { inside } from '../transcripts.ts';
import {
  called,
  entriesOfLines,
  type Entry,
  parseJson,
  replaceValue,
  said,
  type TranscriptFormat,
  wholeLines,
} from './format.ts';

export const codex: TranscriptFormat = {
  // The folders are year, month and day.
  find: (id, history) =>
    inside(history, inside(history, inside(history, history.list('.')))).find((path) =>
      /([\da-f-]{36})\.jsonl$/.exec(path)?.[1]?.startsWith(id),
    ),
  entries: (history, path) => entriesOfLines(history, path, (line) => read(at(line, 'payload'))),
  copying: {
    path: ({ id }) => {
      const time = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
      return `${time.slice(0, 10).replaceAll('-', '/')}/rollout-${time}-${id}.jsonl`;
    },
    text: (history, path, { id, dir }) => {
      const text = wholeLines(history, path);
      const head = at(parseJson(text.slice(0, text.indexOf('\n'))), 'payload');
      // With another directory in it, Codex would ask which of the two to use.
      return replaceValue(replaceValue(text, at(head, 'id'), id), at(head, 'cwd'), dir);
    },
  },
};

/** Prompts are taken from events, because the messages in the user's name include what Codex adds. */
function read(payload: unknown): Entry[] {
  switch (at(payload, 'type')) {
    case 'user_message':
      return said('prompt', at(payload, 'message'));
    case 'item_completed':
      return at(payload, 'item', 'type') === 'UserMessage' ? said('prompt', at(payload, 'item', 'content')) : [];
    case 'message':
      return at(payload, 'role') === 'assistant' ? said('reply', at(payload, 'content')) : [];
    case 'function_call':
      return called(at(payload, 'name'), at(payload, 'arguments'));
    case 'custom_tool_call':
      return called(at(payload, 'name'), commandIn(at(payload, 'input')) ?? at(payload, 'input'));
    default:
      return [];
  }
}

/** Its `exec` tool takes a script, which mostly runs one shell command. */
function commandIn(script: unknown): unknown {
  const quoted = typeof script === 'string' && /\bcmd"?: ?("(?:[^"\\]|\\.){0,2000}")/.exec(script)?.[1];
  return quoted ? parseJson(`{"cmd":${quoted}}`) : undefined;
}
