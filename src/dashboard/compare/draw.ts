import type { Attempt } from '../../sessions/tasks/compare.ts';
import { duration, lineCounts, spentLabel } from '../board/labels.ts';
import { shownStatus, statusLabel } from '../board/status.ts';
import { outcomeLabel, taskLabel } from '../board/work.ts';
import { accent, bold, fit, heading, joined, type Line, muted, pointer, type Size, spread, wrap } from '../ui/text.ts';
import { clamp } from '../ui/widgets.ts';

const LABEL_WIDTH = 8;
/** Three fit in 80 columns. */
const LEAST_WIDTH = 21;
const GAP = 2;
const HEADER_ROWS = 3;
/** More than any column shows. */
const ANSWER_CHARACTERS = 10_000;

const FACTS: [label: string, cell: (attempt: Attempt) => Line][] = [
  ['agent', ({ session: { program, request } }) => joined([program, muted(request.model)], ' ')],
  ['status', ({ session }) => statusLabel(shownStatus(session))],
  ['check', ({ session }) => outcomeLabel(session.state.check) ?? muted('not run')],
  ['lines', lineCounts],
  ['time', ({ seconds }) => duration(seconds)],
  ['cost', ({ session }) => spentLabel(session).short ?? muted('unknown')],
];

/** The members that are in sight, as columns of one width. The selected one is always among them. */
export function layOut(
  count: number,
  selected: number,
  width: number,
): { first: number; count: number; width: number } {
  const room = width - LABEL_WIDTH + GAP;
  const shown = clamp(Math.floor(room / (LEAST_WIDTH + GAP)), 1, count);
  return {
    first: Math.min(selected - (selected % shown), count - shown),
    count: shown,
    width: Math.floor(room / shown) - GAP,
  };
}

/** The index of the member whose column has this place. */
export function memberAt(x: number, columns: ReturnType<typeof layOut>): number {
  return columns.first + clamp(Math.floor((x - LABEL_WIDTH) / (columns.width + GAP)), 0, columns.count - 1);
}

export function compareLines(group: string, attempts: Attempt[], selected: number, { width, height }: Size): Line[] {
  const columns = layOut(attempts.length, selected, width);
  const shown = attempts.slice(columns.first, columns.first + columns.count);
  const row = (label: string, cells: Line[]): Line => [
    fit(muted(label), LABEL_WIDTH),
    cells.map((cell, index) => [index > 0 && ' '.repeat(GAP), fit(cell, columns.width)]),
  ];
  const names = shown.map((attempt) => {
    const isSelected = attempt === attempts[selected];
    return isSelected ? [pointer(true), bold(accent(attempt.session.name))] : bold(attempt.session.name);
  });
  const answerRows = Math.max(0, height - HEADER_ROWS - FACTS.length - 2);
  const answers = shown.map(({ answer }) => excerpt(answer, { width: columns.width, height: answerRows }));
  const range = `${columns.first + 1}–${columns.first + columns.count} of ${attempts.length} sessions`;
  const task = attempts[0] && taskLabel(attempts[0].session);
  return [
    spread(heading(bold(`Compare ${group}`)), shown.length < attempts.length && muted(range), width),
    task && [fit(muted('task'), LABEL_WIDTH), task],
    '',
    row('', names),
    ...FACTS.map(([label, cell]) => row(label, shown.map(cell))),
    '',
    ...Array.from({ length: answerRows }, (_, y) =>
      row(
        y === 0 ? 'answer' : '',
        answers.map((rows) => rows[y]),
      ),
    ),
  ];
}

function excerpt(answer: string | null, { width, height }: Size): Line[] {
  if (!answer) return [muted('none yet')];
  const rows = wrap(answer.slice(0, ANSWER_CHARACTERS), width);
  return rows.length <= height ? rows : [...rows.slice(0, height - 1), muted('… A shows it all')];
}
