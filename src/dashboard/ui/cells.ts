import { glyphOf } from './glyphs.ts';
import type { Span, Style } from './text.ts';

/** A cell of blessed's screen buffer: its packed attributes, and what is sent to the terminal for it. */
type Cell = [attributes: number, text: string];
export type CellRow = Cell[] & { dirty?: boolean };

const DEFAULT_COLOUR = 0x1ff;
const MAX_CELL_LENGTH = 8;

/**
 * Writes spans into a row, from column `left` up to `right`. blessed's own content parser is passed by, because it
 * obeys escape sequences and takes emoji for one column.
 */
export function writeCells(row: CellRow, left: number, right: number, spans: Span[], colour: boolean): void {
  let x = left;
  row.dirty = true;
  for (const span of spans) {
    const attributes = pack(span, colour);
    for (const char of span.text) {
      const { text, width } = glyphOf(char);
      if (x + width > right) return;
      if (width === 0 && x > left) addMark(row[x - 1], text);
      const texts = width === 2 ? [text + moveTo(x + 1), moveTo(x + 2)] : width === 0 ? [] : [...text];
      for (const cellText of texts) row[x++] = [attributes, cellText];
    }
  }
}

/** Gives a whole row one quiet style, behind a dialog. */
export function fadeCells(row: CellRow, style: Style, colour: boolean): void {
  const attributes = pack(style, colour);
  for (const cell of row) cell[0] = attributes;
}

/** Blanks what is left of a wide character whose other half was painted over. */
export function mendWideCells(row: CellRow): void {
  row.forEach((cell, x) => {
    if (isFirstHalf(cell) ? !isSecondHalf(row[x + 1]) : isSecondHalf(cell) && !isFirstHalf(row[x - 1])) cell[1] = ' ';
  });
}

/** blessed believes that each cell moves the cursor by one. Both halves of a wide character make that true. */
function moveTo(x: number): string {
  return `\x1b[${x + 1}G`;
}

function isFirstHalf(cell: Cell | undefined): boolean {
  return cell !== undefined && cell[1].indexOf('\x1b') > 0;
}

function isSecondHalf(cell: Cell | undefined): boolean {
  return cell?.[1][0] === '\x1b';
}

function addMark(cell: Cell | undefined, mark: string): void {
  if (cell && !isSecondHalf(cell) && cell[1].length < MAX_CELL_LENGTH) cell[1] += mark;
}

function pack({ fg, bg, bold, underline, inverse }: Style, colour: boolean): number {
  const flags = (bold ? 1 : 0) | (underline ? 2 : 0) | (inverse ? 8 : 0);
  const shown = (index: number | undefined): number => (colour && index !== undefined ? index & 0xff : DEFAULT_COLOUR);
  return (flags << 18) | (shown(fg) << 9) | shown(bg);
}
