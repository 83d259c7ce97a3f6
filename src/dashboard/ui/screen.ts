import blessed, { type Widgets } from 'blessed';
import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import { glyphOf, ONE_COLUMN_EACH } from './glyphs.ts';
import { clip, COLOURS, type Line } from './text.ts';

/** blessed packs a cell's flags, foreground and background into nine bits each. */
type Cell = [attributes: number, text: string];

/** What blessed has and its type declarations lack. */
export type Screen = Widgets.Screen & { lines: Cell[][]; tput: object; enter(): void; leave(): void };
const { Tput, Element, unicode } = blessed as unknown as {
  Tput: object;
  Element: { prototype: { _wrapContent(content: string, width: number): unknown } };
  unicode: { charWidth(cell: string): number; chars: { all: RegExp }; combining: Record<number, boolean> };
};

const DEFAULT_COLOUR = 0x1ff;
const MAX_MARKS = 7;

// blessed takes emoji for one column, and cuts lines by UTF-16 units. `contentOf` measures and cuts in its place.
const wrapContent = Element.prototype._wrapContent;
Element.prototype._wrapContent = function (content) {
  return wrapContent.call(this, content, Infinity);
};
unicode.chars.all = /(?!)/;
unicode.charWidth = (cell) => (cell < '\u1100' ? 1 : glyphOf(String.fromCodePoint(cell.codePointAt(0) ?? 0)).width);

/** Opens a blessed screen that only draws. `Keyboard` reads the input. */
export function openScreen(output: Widgets.IScreenOptions['output'], colour: boolean): Screen {
  // blessed misreads today's terminfo files, so it gets its own. As an option, the path would be put in lower case.
  const terminfo = createRequire(import.meta.url).resolve('blessed/usr/xterm-256color');
  Object.assign(Tput, { _prefix: () => terminfo });
  // Seeing $TMUX, blessed runs whichever `tmux` is first on PATH, to learn a version that nothing here needs.
  const { TMUX } = process.env;
  delete process.env.TMUX;
  const options = { input: new PassThrough(), output, terminal: 'xterm-256color', forceUnicode: true };
  const screen = blessed.screen({ ...options, fullUnicode: true }) as Screen;
  if (TMUX !== undefined) process.env.TMUX = TMUX;
  // Lines are sent as Unicode, not in the alternate character set.
  Object.assign(screen.tput, { brokenACS: true });
  // A button would switch the terminal to mouse modes that `Keyboard` does not read.
  Object.assign(screen, { _listenMouse() {}, _listenKeys() {} });
  // blessed would draw at every resize, also while another program has the terminal.
  screen.program.removeAllListeners('resize');
  const draw = screen.draw.bind(screen);
  screen.draw = (start, end) => {
    for (const row of screen.lines) finishRow(row, colour);
    draw(start, end);
  };
  return screen;
}

/**
 * The content for a blessed element of this width. All text reaches blessed this way: it would pass control codes on
 * to the terminal, so they are replaced here. No element parses tags.
 */
export function contentOf(lines: readonly Line[], columns: number): string {
  return lines.map((line) => encode(line, columns)).join('\n');
}

/** Greys out what has been drawn so far, as the background of a dialog. */
export function fade(screen: Widgets.Screen): void {
  for (const row of (screen as Screen).lines) for (const cell of row) cell[0] = (COLOURS.muted << 9) | DEFAULT_COLOUR;
}

function encode(line: Line, columns: number): string {
  let content = '';
  for (const { text, style } of clip(line, columns)) {
    const cells = ONE_COLUMN_EACH.test(text) ? text : cellsOf(text);
    content += cells && style ? `\x1b[${style}m${cells}\x1b[m` : cells;
  }
  return content;
}

function cellsOf(unsafe: string): string {
  let cells = '';
  // A mark at the start may have no cell to join.
  let marks = MAX_MARKS;
  for (const char of unsafe) {
    const { text, width } = glyphOf(char);
    marks = width === 0 ? marks + 1 : 0;
    unicode.combining[char.codePointAt(0) ?? 0] = width === 0;
    // blessed skips the cell after a wide character.
    if (marks <= MAX_MARKS) cells += width === 2 ? `${text} ` : text;
  }
  return cells;
}

function finishRow(row: Cell[], colour: boolean): void {
  row.forEach((cell, x) => {
    if (!colour) cell[0] |= (DEFAULT_COLOUR << 9) | DEFAULT_COLOUR;
    // A terminal that takes a wide character for a narrow one would shift the rest of the row.
    if (cell[1] !== ' ' && unicode.charWidth(cell[1]) === 2) cell[1] += `\x1b[${x + 3}G`;
  });
}
