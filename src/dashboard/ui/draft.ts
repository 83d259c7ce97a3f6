import { type Row, takeColumns, textWidth, wrapRows } from './glyphs.ts';

/** Text that is being edited. The cursor is an offset into it. */
export interface Draft {
  readonly text: string;
  readonly cursor: number;
}

/** Where a key would take the cursor. */
export type Motion = (draft: Draft) => number;

/** Longer than any character with its marks, and short enough to segment at each key. */
const CLUSTER_REACH = 64;
const WORD = /[\p{Letter}\p{Number}\p{Mark}_\p{Surrogate}]/u;

export function draftOf(text: string): Draft {
  return { text, cursor: text.length };
}

export function insert({ text, cursor }: Draft, added: string): Draft {
  return { text: text.slice(0, cursor) + added + text.slice(cursor), cursor: cursor + added.length };
}

export function move(draft: Draft, motion: Motion): Draft {
  return { text: draft.text, cursor: motion(draft) };
}

/** Removes the text between the cursor and where the motion leads. */
export function erase(draft: Draft, motion: Motion): Draft {
  const target = motion(draft);
  const [from, to] = [Math.min(draft.cursor, target), Math.max(draft.cursor, target)];
  return { text: draft.text.slice(0, from) + draft.text.slice(to), cursor: from };
}

export const charLeft: Motion = ({ text, cursor }) =>
  cursor - (clusters(text.slice(Math.max(0, cursor - CLUSTER_REACH), cursor)).at(-1)?.length ?? 0);

export const charRight: Motion = ({ text, cursor }) => {
  const [first = ''] = clusters(text.slice(cursor, cursor + CLUSTER_REACH).replace(/[\ud800-\udbff]$/, ''));
  return Math.min(text.length, cursor + Math.max(1, first.length));
};

export const wordLeft: Motion = ({ text, cursor }) => {
  let at = cursor;
  while (at > 0 && !WORD.test(text.charAt(at - 1))) at--;
  while (at > 0 && WORD.test(text.charAt(at - 1))) at--;
  return at;
};

export const wordRight: Motion = ({ text, cursor }) => {
  let at = cursor;
  while (at < text.length && !WORD.test(text.charAt(at))) at++;
  while (at < text.length && WORD.test(text.charAt(at))) at++;
  return at;
};

export const lineStart: Motion = ({ text, cursor }) => text.slice(0, cursor).lastIndexOf('\n') + 1;

export const lineEnd: Motion = ({ text, cursor }) => {
  const end = text.indexOf('\n', cursor);
  return end < 0 ? text.length : end;
};

export const textStart: Motion = () => 0;

export const textEnd: Motion = ({ text }) => text.length;

/** The wrapped rows, and the cursor's place among them. */
export function layOut({ text, cursor }: Draft, columns: number): { rows: Row[]; x: number; y: number } {
  const rows = wrapRows(text, columns);
  const y = rows.findLastIndex((row) => row.start <= cursor);
  return { rows, x: textWidth(text.slice(rows[y]?.start, cursor)), y };
}

/** Goes to a place among the wrapped rows. Above them is the text's start, and below them its end. */
export function toPlace(x: number, y: number, columns: number): Motion {
  return ({ text }) => {
    const rows = wrapRows(text, columns);
    const row = rows[y];
    if (!row) return y < 0 ? 0 : text.length;
    const cursor = row.start + takeColumns(text.slice(row.start, row.end), x).length;
    // The end of a row that was wrapped is the start of the next.
    return cursor === rows[y + 1]?.start ? charLeft({ text, cursor }) : cursor;
  };
}

function clusters(text: string): string[] {
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
}
