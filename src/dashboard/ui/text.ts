import { takeColumns, textWidth, wrapRows } from './glyphs.ts';

/** Text is never parsed: markup and control codes in it are shown, not obeyed. */
export interface Span {
  text: string;
  /** The parameters of an SGR sequence, such as `1;38;5;32`. The last colour wins. */
  style?: string;
}

export interface Size {
  width: number;
  height: number;
}

/** One line. Nested lists are flattened, and what is absent or `false` is left out. */
export type Line = string | Span | false | undefined | readonly Line[];

/** Mid-tones, which read on light and on dark backgrounds. Red and green are the terminal's own. */
export const COLOURS = { accent: 32, muted: 244, attention: 172, good: 2, bad: 1 } as const;

export const accent = (line: Line): Span[] => styled(line, `38;5;${COLOURS.accent}`);
export const muted = (line: Line): Span[] => styled(line, `38;5;${COLOURS.muted}`);
export const attention = (line: Line): Span[] => styled(line, `38;5;${COLOURS.attention}`);
export const good = (line: Line): Span[] => styled(line, `38;5;${COLOURS.good}`);
export const bad = (line: Line): Span[] => styled(line, `38;5;${COLOURS.bad}`);
export const bold = (line: Line): Span[] => styled(line, '1');
export const inverse = (line: Line): Span[] => styled(line, '7');

function styled(line: Line, outer: string): Span[] {
  return spansOf(line).map(({ text, style }) => ({ text, style: style ? `${outer};${style}` : outer }));
}

function spansOf(line: Line): Span[] {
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

export function widest(lines: readonly Line[]): number {
  return lines.reduce<number>((most, line) => Math.max(most, lineWidth(line)), 0);
}

/** Puts the separator between those parts that are not empty. */
export function joined(parts: readonly Line[], separator: Line): Span[] {
  return spansOf(parts.filter(plainText).map((part, index) => [index > 0 && separator, part]));
}

/** Cuts a line that is too wide, and marks the cut. */
export function clip(line: Line, columns: number, mark = '…'): Span[] {
  const text = plainText(line);
  if (takeColumns(text, columns).length === text.length) return spansOf(line);
  if (columns < 1) return [];
  const kept = sliceSpans(spansOf(line), 0, takeColumns(text, columns - mark.length).length);
  return [...kept, { ...kept.at(-1), text: mark }];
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

/** A line with a part at each end. The left one gives way. */
export function spread(left: Line, right: Line, columns: number): Line {
  return [fit(left, columns - lineWidth(right) - 2), '  ', right];
}

/** A thin line across, which may carry a title. */
export function rule(columns: number, title?: Line): Line {
  const start = title && [muted('─'), ' ', clip(title, columns - 4), ' '];
  return [start, muted('─'.repeat(Math.max(0, columns - lineWidth(start))))];
}

/** Puts a block of lines in the middle of an area, a little above its centre. */
export function centred(lines: Line[], { width, height }: Size): Line[] {
  const indent = ' '.repeat(Math.max(0, width - widest(lines)) / 2);
  const above = Array.from({ length: (height - lines.length) / 2.5 }, () => '');
  return [...above, ...lines.map((line) => [indent, line])];
}

/** The first row of a screen. */
export function heading(...parts: Line[]): Line {
  return joined([bold(accent('sandmux')), ...parts], '  ');
}

/** What stands before a row of a list, so that the selection shows without colour too. */
export function pointer(selected: boolean): Line {
  return selected ? accent('❯ ') : '  ';
}

function sliceSpans(spans: Span[], start: number, end: number): Span[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const text = span.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += span.text.length;
    return text ? [{ ...span, text }] : [];
  });
}
