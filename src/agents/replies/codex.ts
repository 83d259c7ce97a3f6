import { at } from '../../usage/tokens.ts';
import { type History, inside } from '../transcripts.ts';
import {
  called,
  type CopyTarget,
  entriesOfLines,
  type Entry,
  parseJson,
  replaceValue,
  said,
  type SavedHistory,
  type TranscriptFormat,
  wholeLines,
} from './format.ts';

const MAX = { ancestors: 50, headBytes: 256 * 1024 };

export const codex: TranscriptFormat = {
  find,
  entries: (history, path) => entriesOfLines(withAncestors(history, path), path, (line) => read(at(line, 'payload'))),
  copying: {
    path: ({ id }) => {
      const time = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
      return `${time.slice(0, 10).replaceAll('-', '/')}/rollout-${time}-${id}.jsonl`;
    },
    text: copy,
  },
};

/** The folders are year, month and day. */
function find(id: string, history: History): string | undefined {
  const paths = inside(history, inside(history, inside(history, history.list('.'))));
  return paths.find((path) => /([\da-f-]{36})\.jsonl$/.exec(path)?.[1]?.startsWith(id));
}

function headOf(history: SavedHistory, path: string): unknown {
  return parseJson(history.readPart(path, 0, MAX.headBytes)?.toString().split('\n', 1)[0]);
}

/** A conversation that Codex has forked goes on from a place in its parent's file. This reads them as one file. */
function withAncestors(history: SavedHistory, path: string): SavedHistory & { isWhole: boolean } {
  const files = [{ path, size: history.size(path) }];
  let base = at(headOf(history, path), 'payload', 'history_base');
  while (base && files.length <= MAX.ancestors) {
    const parent = find(String(at(base, 'thread_id')), history);
    const size = at(base, 'end_byte_offset');
    if (!parent || !Number.isInteger(size) || Number(size) < 0 || Number(size) > history.size(parent)) break;
    files.unshift({ path: parent, size: Number(size) });
    base = at(headOf(history, parent), 'payload', 'history_base');
  }
  const readPart = (_path: string, offset: number, length: number): Buffer => {
    let start = 0;
    const parts = files.flatMap((file) => {
      const [from, to] = [Math.max(0, offset - start), Math.min(file.size, offset + length - start)];
      start += file.size;
      return (from < to && history.readPart(file.path, from, to - from)) || [];
    });
    return Buffer.concat(parts);
  };
  return { ...history, readPart, size: () => files.reduce((sum, { size }) => sum + size, 0), isWhole: !base };
}

function copy(history: SavedHistory, path: string, { id, dir }: CopyTarget): string {
  const whole = withAncestors(history, path);
  if (!whole.isWhole) throw new Error('the conversation that it was forked from is gone');
  const head = headOf(history, path);
  if (at(head, 'type') !== 'session_meta') throw new Error('it does not begin as a rollout does');
  const own = Object.entries(at(head, 'payload') ?? {}).filter(([key]) => !/^(history_base|forked_from)/.test(key));
  const lines = wholeLines(whole, path).split('\n');
  const isHead = (line: string): boolean => line.slice(0, 100).includes('"type":"session_meta"');
  let text = [
    JSON.stringify({ ...(head as object), payload: Object.fromEntries(own) }),
    ...lines.filter((line) => !isHead(line)),
  ]
    .map((line, index) => line.replace(/^(\{"timestamp":"[^"]*","ordinal":)\d+/, `$1${index}`))
    .join('\n');
  for (const earlier of lines
    .filter(isHead)
    .slice(0, MAX.ancestors + 1)
    .map(parseJson)) {
    // With another directory in it, Codex would ask which of the two to use.
    text = replaceValue(replaceValue(text, at(earlier, 'payload', 'id'), id), at(earlier, 'payload', 'cwd'), dir);
  }
  return text;
}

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
