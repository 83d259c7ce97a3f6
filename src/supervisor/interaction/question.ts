import { type Choice, type StatusRules, type View, withoutDots } from '../../agents/status-rules.ts';
import { printable } from '../../base/printable.ts';

export interface Question {
  detail: string;
  context: string[];
  choices: Choice[];
}

const FRAME = /[│┃╭╮╰╯─╌▔]/g;
const OPTION = /^(?:[❯›●>] +)?([1-9])\. +(.+)/;
const PLAIN_KEYS: Choice[] = [
  { key: 'y', label: 'Press Enter', input: '\r' },
  { key: 'n', label: 'Press Esc', input: '\x1b' },
];

/** Reads the dialog that is on the screen. */
export function readQuestion(view: View, rules: StatusRules | undefined): Question {
  const context = view.rows
    .slice(rules?.dialogTop?.(view.rows) ?? 0)
    .map((row) => printable(withoutDots(row).replace(FRAME, ' ')).trimEnd())
    .filter(Boolean);
  const lines = context.map((row) => row.trim());
  const firstOption = lines.findLastIndex((line) => OPTION.exec(line)?.[1] === '1');
  const choices = [rules?.choices?.(view) ?? [], firstOption < 0 ? [] : numberedChoices(context.slice(firstOption))];
  return {
    detail: summarise(firstOption < 0 ? lines : lines.slice(0, firstOption)),
    context: withoutIndent(context),
    choices: choices.find((list) => list.length > 0) ?? PLAIN_KEYS,
  };
}

function numberedChoices(rows: string[]): Choice[] {
  const choices: Choice[] = [];
  let labelColumn = -1;
  for (const row of rows) {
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

/** The question, with what it is about: a command where one is marked, else the line before. */
function summarise(lines: string[]): string {
  const at = lines.findLastIndex((line) => line.endsWith('?'));
  const subject = lines.find((line) => line.startsWith('$ ')) ?? lines[at < 0 ? 1 : at - 1];
  const question = lines[Math.max(at, 0)] ?? 'It waits for an answer';
  return [question, subject && `(${subject})`].join(' ').replace(/\s+/g, ' ').trim().slice(0, 200);
}

function withoutIndent(rows: string[]): string[] {
  const indent = Math.min(...rows.map((row) => row.search(/\S/)));
  return rows.map((row) => row.slice(indent));
}
