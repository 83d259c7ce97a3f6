import { takeColumns, textWidth, wrapRows } from './glyphs.ts';

/** Colours are indexes of the 256. Absent means the terminal's own. */
export interface Style {
  fg?: number;
  bg?: number;
  bold?: boolean;
  underline?: boolean;
  inverse?: boolean;
}

/** Text is never parsed: markup and control codes in it are shown, not obeyed. */
export interface Span extends Style {
  text: string;
}

/** One line. Nested lists are flattened, and what is absent or `false` is left out. */
export type Line = string | Span | false | undefined | readonly Line[];

/** Mid-tones, which read on light and on dark backgrounds. Red and green are the terminal's own. */
export const COLOURS = { accent: 32, muted: 244, attention: 172, good: 2, bad: 1 } as const;

export const accent = (line: Line): Span[] => styled(line, { fg: COLOURS.accent });
export const muted = (line: Line): Span[] => styled(line, { fg: COLOURS.muted });
export const attention = (line: Line): Span[] => styled(line, { fg: COLOURS.attention });
export const good = (line: Line): Span[] => styled(line, { fg: COLOURS.good });
export const bad = (line: Line): Span[] => styled(line, { fg: COLOURS.bad });
export const bold = (line: Line): Span[] => styled(line, { bold: true });

/** Gives the style to every span, where it has none of its own. */
export function styled(line: Line, style: Style): Span[] {
  return spansOf(line).map((span) => ({ ...style, ...span }));
}

export function spansOf(line: Line): Span[] {
  const spans: Span[] = [];
  const collect = (part: Line): void => {
    if (!part) return;
    if (typeof part === 'string') spans.push({ text: part });
    else if ('text' in part) spans.push(part);
    else part.forEach(collect);
  };
  collect(line);
  return spans;
}

export function plainText(line: Line): string {
  return spansOf(line).reduce((text, span) => text + span.text, '');
}

export function lineWidth(line: Line): number {
  return textWidth(plainText(line));
}

/** Puts the separator between those parts that are not empty. */
export function joined(parts: readonly Line[], separator: Line): Span[] {
  return spansOf(parts.filter(plainText).map((part, index) => [index > 0 && separator, part]));
}

/** Cuts a line that is too wide, and marks the cut. */
export function clip(line: Line, columns: number): Span[] {
  const text = plainText(line);
  if (takeColumns(text, columns).length === text.length) return spansOf(line);
  if (columns < 1) return [];
  const kept = sliceSpans(spansOf(line), 0, takeColumns(text, columns - 1).length);
  return [...kept, { ...kept.at(-1), text: '…' }];
}

/** Cuts or pads to exactly this width, for a column of a table. */
export function fit(line: Line, columns: number, align: 'left' | 'right' = 'left'): Span[] {
  const clipped = clip(line, columns);
  const padding = { text: ' '.repeat(Math.max(0, columns - lineWidth(clipped))) };
  return align === 'left' ? [...clipped, padding] : [padding, ...clipped];
}

/** Breaks at line breaks and between words. */
export function wrap(line: Line, columns: number): Span[][] {
  const spans = spansOf(line);
  return wrapRows(plainText(spans), columns).map(({ start, end }) => sliceSpans(spans, start, end));
}

/** A row of a list. The selected one has a pointer, so it shows without colour too. */
export function listRow(line: Line, selected: boolean): Line {
  return selected ? [accent('❯ '), bold(line)] : ['  ', line];
}

function sliceSpans(spans: Span[], start: number, end: number): Span[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const text = span.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += span.text.length;
    return text ? [{ ...span, text }] : [];
  });
}
