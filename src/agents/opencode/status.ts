import { type Choice, type InputBox, lastRows, showsDialog, type StatusRules, type View } from '../status-rules.ts';

const BAR = '┃';
const BUTTONS = ['Allow once', 'Allow always', 'Reject', 'Confirm', 'Cancel'];

export const status: StatusRules = {
  working: ({ rows }) => /[■⬝]{4}|esc +(again to )?interrupt/.test(footer(rows)),
  asking: (view) => buttons(view).length > 0 || showsDialog(view),
  inputBox,
  dialogTop: (rows) => {
    const bottom = rows.findLastIndex(hasBar);
    return rows.findLastIndex((row, y) => y < bottom && !hasBar(row)) + 1;
  },
  choices: buttons,
};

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
