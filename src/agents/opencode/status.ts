import type { Quirks } from '../quirks.ts';
import { type Choice, type InputBox, lastRows, paragraphAt, showsDialog, type View } from '../status-rules.ts';

const BAR = '┃';
const BUTTONS = ['Allow once', 'Allow always', 'Reject', 'Confirm', 'Cancel'];
const ENDED = /^▣ .* · (\d[\d.]*(ms|s|m|h|d)\b|interrupted)/;

export const status: Quirks['status'] = (patterns) => ({
  working: ({ rows }) => patterns.get('working_pattern').test(footer(rows)),
  asking: (view) => buttons(view).length > 0 || showsDialog(view),
  inputBox,
  dialogTop: (rows) => {
    const bottom = rows.findLastIndex(hasBar);
    return rows.findLastIndex((row, y) => y < bottom && !hasBar(row)) + 1;
  },
  choices: buttons,
  failure,
  undecided,
});

function hasBar(row = ''): boolean {
  return row.trimStart().startsWith(BAR);
}

/** What lies below the input box, where the conversation cannot put text. */
function footer(rows: string[]): string {
  const bottom = rows.findLastIndex(hasBar);
  return bottom < 0 ? '' : rows.slice(bottom + 1).join(' ');
}

/** The box is a bar with one row of padding. A wide window has a sidebar in the same rows, so only the start counts. */
function inputBox({ rows, cursor }: View): InputBox | undefined {
  const row = rows[cursor.y] ?? '';
  const below = rows.slice(cursor.y).find((other) => !hasBar(other));
  if (!cursor.visible || !hasBar(row) || !below?.trimStart().startsWith('╹')) return undefined;
  const start = row.indexOf(BAR) + 3;
  const atStart = cursor.x === start && !hasBar(rows[cursor.y - 2]);
  return atStart && /^(Ask anything| {8}|$)/.test(row.slice(start)) ? 'empty' : 'filled';
}

/** Buttons have no keys of their own, and Enter takes whichever is selected, so an answer is a click. */
function buttons({ rows }: View): Choice[] {
  const row = lastRows(rows, 6).findLast((text) => hasBar(text) && /^\s*┃ +(Allow once|Confirm) /.test(text));
  if (!row) return [];
  const y = rows.lastIndexOf(row) + 1;
  return BUTTONS.filter((label) => row.includes(label)).map((label, index) => {
    const place = `\x1b[<0;${row.indexOf(label) + 1};${y}`;
    return { key: String(index + 1), label, input: `${place}M${place}m` };
  });
}

/** The column of the bars, and the row of the line that closes the last turn, or else of the last block above the box. */
function endOfTurn({ rows, cursor }: View): { x: number; closing: number; isBar: (y: number) => boolean } {
  const x = rows[cursor.y]?.indexOf(BAR) ?? -1;
  const isBar = (y: number): boolean => rows[y]?.[x] === BAR;
  const boxTop = rows.findLastIndex((_, y) => y < cursor.y && !isBar(y));
  return { x, isBar, closing: rows.findLastIndex((row, y) => y <= boxTop && (row[x + 3] === '▣' || isBar(y))) };
}

/** The progress bar goes before an error is drawn. Any other turn ends with its duration, or with "interrupted". */
function undecided(view: View): boolean {
  const { closing } = endOfTurn(view);
  return closing >= 0 && !ENDED.test(paragraphAt(view.rows, closing)) && failure(view) === undefined;
}

/** An error is a block with a red bar, just above the line that closes a turn. Prompts have that line's colour. */
function failure(view: View): string | undefined {
  const { rows, colourAt } = view;
  const { x, closing, isBar } = endOfTurn(view);
  const bottom = closing - 2;
  const colour = isBar(bottom) && !isBar(closing) ? colourAt(x, bottom) : undefined;
  if (colour === undefined || !isRed(colour) || colour === colourAt(x + 3, closing)) return undefined;
  const top = rows.findLastIndex((_, y) => y < bottom && !isBar(y)) + 1;
  // What follows a gap is the sidebar, or a notice that floats over the conversation.
  return rows
    .slice(top, bottom)
    .map((row) => row.slice(x + 3).replace(/(^| ) {2}.*/, ''))
    .join(' ');
}

/** Themes differ in their shade. Colours 16 to 231 are a cube with six levels of red, green and blue. */
function isRed(colour: number): boolean {
  if (colour < 16 || colour > 231) return colour === 1 || colour === 9;
  const [red = 0, green = 0, blue = 0] = [36, 6, 1].map((step) => Math.floor((colour - 16) / step) % 6);
  return red - green >= 2 && red >= blue;
}
