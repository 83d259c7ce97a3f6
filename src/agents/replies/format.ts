import { at } from '../../usage/tokens.ts';
import type { History } from '../transcripts.ts';

/** A history whose files can be read. A sandbox wrote them, so no link among them is followed. */
export interface SavedHistory extends History {
  size(path: string): number;
  readPart(path: string, offset: number, length: number): Buffer | undefined;
}

/** One thing that was said or done in a conversation. A `gap` stands for a start that is too far back to read. */
export interface Entry {
  kind: 'prompt' | 'reply' | 'tool' | 'gap';
  text: string;
}

/** One way in which agents store a conversation. */
export interface TranscriptFormat {
  /** The conversation's file. `id` may be only the start of the conversation's id. */
  find(id: string, history: History): string | undefined;
  /** Newest first, and read only as far as they are taken. */
  entries(history: SavedHistory, path: string): Iterable<Entry>;
  /** Set where the agent prints its conversation into the terminal's scrollback, so that the log has it already. */
  isInScrollback?: boolean;
  /** Absent where sandmux cannot copy a conversation. */
  copying?: Copying;
}

/** What a copy of a conversation is to be: its own id, and the directory in which it goes on. */
export interface CopyTarget {
  id: string;
  dir: string;
}

export interface Copying {
  /** Where the agent will look for the copy. */
  path(target: CopyTarget): string;
  /** The text of the copy of the transcript at that path. It needs nothing of the original. */
  text(history: SavedHistory, path: string, target: CopyTarget): string;
}

/** The most that is read of one transcript, from its end. */
export const MAX_BYTES = 64 * 1024 * 1024;
const PIECE_BYTES = 256 * 1024;

/** For a file with one JSON object on each line. `read` gives a line's entries in their own order. */
export function* entriesOfLines(
  history: SavedHistory,
  path: string,
  read: (line: unknown) => Entry[],
): Generator<Entry> {
  const size = history.size(path);
  let rest: Buffer[] = [];
  const take = (start: Buffer): Entry[] => {
    const line = parseJson(Buffer.concat([start, ...rest]).toString());
    rest = [];
    return line === undefined ? [] : read(line).toReversed();
  };
  for (let end = size; end > 0; end -= PIECE_BYTES) {
    if (size - end >= MAX_BYTES) return yield { kind: 'gap', text: '' };
    const start = Math.max(0, end - PIECE_BYTES);
    let piece = history.readPart(path, start, end - start) ?? Buffer.alloc(0);
    for (let cut; (cut = piece.lastIndexOf('\n')) >= 0; piece = piece.subarray(0, cut)) {
      yield* take(piece.subarray(cut + 1));
    }
    rest.unshift(piece);
  }
  yield* take(Buffer.alloc(0));
}

const MAX_COPIED_BYTES = 4 * MAX_BYTES;

/** A transcript as text, without a last line that is still being written. */
export function wholeLines(history: SavedHistory, path: string): string {
  if (history.size(path) > MAX_COPIED_BYTES) throw new Error(`it has over ${MAX_COPIED_BYTES / 2 ** 20} MB`);
  const bytes = history.readPart(path, 0, MAX_COPIED_BYTES);
  if (!bytes) throw new Error('it is not a file that can be read');
  return bytes.toString('utf8', 0, bytes.lastIndexOf('\n') + 1);
}

/** Replaces the JSON strings that are exactly that text. What the model said stays as it is, since it may be signed. */
export function replaceValue(json: string, old: unknown, value: string): string {
  return typeof old === 'string' ? json.replaceAll(JSON.stringify(old), () => JSON.stringify(value)) : json;
}

/** `undefined` for anything but an object, such as a line that is still being written. */
export function parseJson(text: unknown): unknown {
  try {
    return typeof text === 'string' && text.startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The entry for a message's content, which is text or a list of parts. Content without text has none. */
export function said(kind: 'prompt' | 'reply', content: unknown): Entry[] {
  const parts = Array.isArray(content) ? content.map((part) => !at(part, 'thought') && at(part, 'text')) : [content];
  const text = parts.filter((part) => typeof part === 'string').join('\n\n');
  return text.trim() ? [{ kind, text }] : [];
}

const TELLING_ARGUMENTS = ['command', 'cmd', 'file_path', 'filePath', 'path', 'pattern', 'url', 'query', 'description'];

/** The entry for a call of a tool: its name, and the argument that says most about it. */
export function called(name: unknown, input: unknown): Entry[] {
  if (typeof name !== 'string') return [];
  const named = parseJson(input) ?? input;
  const telling = [named, ...TELLING_ARGUMENTS.map((key) => at(named, key))].find((value) => typeof value === 'string');
  return [{ kind: 'tool', text: telling ? `${name}: ${telling}` : name }];
}
