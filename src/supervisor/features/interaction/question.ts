import { type Choice, type StatusRules, type View, withoutDots } from '../../../agents/status-rules.ts';
import { printable } from '../../../base/text.ts';

export interface Question {
  detail: string;
  context: string[];
  choices: Choice[];
  /** In a list without numbers, the place of the option that Enter would take. */
  selected?: number;
}

const FRAME = /[│┃╭╮╰╯─╌▔]/g;
const OPTION = /^(?:[❯›●>] +)?([1-9])\. +(.+)/;
const SELECTED = /^\s*[❯›●>] +(?=\S)/;
/** The most that a dialog's frame and padding take from the right of a row. */
const MARGIN = 4;
/** For a dialog whose options are unknown. A `y` or an `n` would promise an answer that these keys may not give. */
const PLAIN_KEYS: Choice[] = [
  { key: '1', label: 'Press Enter', input: '\r' },
  { key: '2', label: 'Press Esc', input: '\x1b' },
];

/** Reads the dialog that is on the screen. */
export function readQuestion(view: View, rules: StatusRules | undefined): Question {
  const rows = view.rows
    .slice(rules?.dialogTop?.(view.rows) ?? 0)
    .map((row) => printable(withoutDots(row).replace(FRAME, ' ')).trimEnd());
  const { start, choices, selected } = readOptions(rows);
  const buttons = rules?.choices?.(view) ?? [];
  return {
    detail: summarise(paragraphs(rows.slice(0, start), view.columns)),
    context: withoutIndent(rows.filter(Boolean)),
    ...(buttons.length > 0 ? { choices: buttons } : { choices, selected }),
  };
}

/** The options are the list with the selection mark in it. The text above may hold a numbered list of its own. */
function readOptions(rows: string[]): Pick<Question, 'choices' | 'selected'> & { start: number } {
  const marked = rows.findLastIndex((row) => SELECTED.test(row));
  const first = rows.findLastIndex((row) => OPTION.exec(row.trim())?.[1] === '1');
  if (first >= 0 && (marked < first || OPTION.test(rows[marked]?.trim() ?? ''))) {
    return { start: first, choices: numberedChoices(rows.slice(first)) };
  }
  const column = SELECTED.exec(rows[marked] ?? '')?.[0].length;
  const isOption = (y: number): boolean => y === marked || (rows[y] !== undefined && rows[y].search(/\S/) === column);
  let [start, end] = [marked, marked + 1];
  while (isOption(start - 1)) start--;
  while (isOption(end)) end++;
  if (column === undefined || end - start < 2 || end - start > 9) return { start: rows.length, choices: PLAIN_KEYS };
  const choices = rows.slice(start, end).map((row, index) => ({ key: String(index + 1), label: row.slice(column) }));
  return { start, choices, selected: marked - start };
}

function numberedChoices(rows: string[]): Choice[] {
  const choices: Choice[] = [];
  let labelColumn = -1;
  for (const row of rows.filter(Boolean)) {
    const [, key, text = ''] = OPTION.exec(row.trim()) ?? [];
    const last = choices.at(-1);
    if (key === String(choices.length + 1)) {
      // What follows a gap is a column of explanations.
      choices.push({ key, label: text.replace(/ {2,}.*/, ''), input: key });
      labelColumn = row.length - text.length;
    } else if (last && row.search(/\S/) === labelColumn) last.label += ` ${row.trim()}`;
  }
  return choices;
}

/** Joins again what the agent wrapped: a row goes on in the next if that one's first word had no room in it. */
function paragraphs(rows: string[], columns: number): string[] {
  const lines: string[] = [];
  rows.forEach((row, y) => {
    const [text, above = ''] = [row.trim(), rows[y - 1]];
    const hadNoRoom = above !== '' && above.length + text.replace(/ .*/, '').length >= columns - MARGIN;
    if (text && hadNoRoom && !/^[A-Z$]/.test(text)) lines.push(`${lines.pop()} ${text}`);
    else if (text) lines.push(text);
  });
  return lines;
}

/** The question, with what it is about: a command where one is marked, else the line before, with its heading. */
function summarise(lines: string[]): string {
  const at = lines.findLastIndex((line) => line.endsWith('?'));
  const before = lines.slice(Math.max(0, at - (lines[at - 2]?.endsWith(':') ? 2 : 1)), at).join(' ');
  const subject = lines.find((line) => line.startsWith('$ ')) ?? (at < 0 ? lines[1] : before);
  const question = lines[Math.max(at, 0)] ?? 'It waits for an answer';
  return [question, subject && `(${subject})`].join(' ').replace(/\s+/g, ' ').trim().slice(0, 200);
}

function withoutIndent(rows: string[]): string[] {
  const indent = Math.min(...rows.map((row) => row.search(/\S/)));
  return rows.map((row) => row.slice(indent));
}
