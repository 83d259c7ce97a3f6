import { eastAsianWidth } from 'get-east-asian-width';

/** How one code point appears on the screen. Width 0 with text is a mark that joins the cell before it. */
interface Glyph {
  text: string;
  width: number;
}

const TAB: Glyph = { text: '    ', width: 4 };
const DROPPED: Glyph = { text: '', width: 0 };
const UNPRINTABLE: Glyph = { text: '\uFFFD', width: 1 };
const CONTROL = /[\p{Control}\p{Bidi_Control}\p{Surrogate}\p{Line_Separator}\p{Paragraph_Separator}]/u;
/** Terminals disagree on the width of emoji that these join or restyle, and agree on the parts. */
const JOINER = /[\p{Default_Ignorable_Code_Point}\p{Format}\p{Emoji_Modifier}]/u;
/** Korean vowels and finals that are written apart join their syllable as marks do. */
const MARK = /[\p{Nonspacing_Mark}\p{Enclosing_Mark}\u1160-\u11ff]/u;
export const ONE_COLUMN_EACH = /^[\x20-\x7e·…↑↓\u2500-\u25fc]*$/;

export function glyphOf(char: string): Glyph {
  if (ONE_COLUMN_EACH.test(char)) return { text: char, width: 1 };
  if (char === '\t') return TAB;
  if (CONTROL.test(char)) return UNPRINTABLE;
  if (JOINER.test(char)) return DROPPED;
  return { text: char, width: MARK.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0) };
}

export function textWidth(text: string): number {
  if (ONE_COLUMN_EACH.test(text)) return text.length;
  let width = 0;
  for (const char of text) width += glyphOf(char).width;
  return width;
}

/** The longest start of the text that fits. */
export function takeColumns(text: string, columns: number): string {
  if (columns > 0 && ONE_COLUMN_EACH.test(text.slice(0, columns + 1))) return text.slice(0, columns);
  let end = 0;
  let used = 0;
  for (const char of text) {
    used += glyphOf(char).width;
    if (used > columns) break;
    end += char.length;
  }
  return text.slice(0, end);
}

export interface Row {
  start: number;
  /** Before the line break, if one ends the row. */
  end: number;
}

/** Cuts text into rows at line breaks and, where a line is too wide, after a space if it has one. */
export function wrapRows(text: string, columns: number): Row[] {
  const rows: Row[] = [];
  let offset = 0;
  for (const line of text.split('\n')) {
    let start = 0;
    do {
      const end = start + rowLength(line.slice(start), columns);
      rows.push({ start: offset + start, end: offset + end });
      start = end;
    } while (start < line.length);
    offset += line.length + 1;
  }
  return rows;
}

function rowLength(rest: string, columns: number): number {
  const fitting = takeColumns(rest, columns);
  if (fitting.length === rest.length) return rest.length;
  const [firstChar = ''] = rest;
  return fitting.lastIndexOf(' ') + 1 || fitting.length || firstChar.length;
}
