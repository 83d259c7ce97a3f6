import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { attention, bad, fit, joined, type Line, lineWidth, muted } from '../ui/text.ts';
import {
  age,
  branchOf,
  changesLabel,
  dotted,
  endingLabel,
  retryLabel,
  runtimeLabel,
  spentLabel,
  statusLabel,
  useLabels,
} from './labels.ts';

interface Column {
  cell(session: Session, now: number): Line;
  /** It is never narrower than this, unless its content is. */
  least: number;
  most: number;
  /** Room goes to the lowest rank first. Rank 0 is always shown. */
  rank: number;
  /** Raises it to rank 0 while a session like this is in the table. */
  vital?(session: Session): boolean;
  /** Where there is no room for `least`, it takes what is left, down to this. */
  squeezed?: number;
  align?: 'right';
  /** Keeps its width whatever it holds, so that a change of status moves nothing. */
  steady?: boolean;
}

const GAP = 2;

const COLUMNS: Column[] = [
  { cell: nameLabel, least: 14, most: 32, rank: 0 },
  { cell: ({ state }) => statusLabel(state.status), least: 10, most: 10, rank: 0, steady: true },
  { cell: ({ state }, now) => muted(age(state.since, now)), least: 3, most: 4, rank: 0, align: 'right' },
  { cell: ({ program }) => program, least: 8, most: 16, rank: 0 },
  { cell: ({ profile }) => muted(profile), least: 8, most: 20, rank: 3 },
  { cell: runtimeLabel, least: 6, most: 6, rank: 4, vital: (session) => !isSandboxed(session) },
  { cell: (session) => muted(branchOf(session)), least: 10, most: 32, rank: 6 },
  { cell: changesLabel, least: 13, most: 15, rank: 2 },
  { cell: (session) => spentLabel(session).short, least: 12, most: 12, rank: 2, align: 'right' },
  { cell: (session, now) => useLabels(session, now)[0]?.short, least: 14, most: 14, rank: 5 },
  { cell: remarks, least: 40, most: 100, rank: 1, squeezed: 8 },
];

/** Lays the sessions out as a table of this width. Columns that are empty, or find no room, are left out. */
export function tableRows(sessions: Session[], columns: number, now: number): Line[] {
  const filled = COLUMNS.map((column) => {
    const cells = sessions.map((session) => column.cell(session, now));
    const needed = column.steady ? column.most : Math.min(column.most, Math.max(0, ...cells.map(lineWidth)));
    const rank = column.vital && sessions.some(column.vital) ? 0 : column.rank;
    return { ...column, cells, needed, rank, width: 0 };
  }).filter(({ needed }) => needed > 0);
  const byRank = filled.toSorted((a, b) => a.rank - b.rank);
  let room = columns + GAP;
  for (const column of byRank) {
    const least = Math.min(column.least, column.needed);
    const width = Math.min(least, Math.max(room - GAP, column.squeezed ?? least));
    if (column.rank > 0 && width + GAP > room) continue;
    column.width = width;
    room -= width + GAP;
  }
  const shown = filled.filter(({ width }) => width > 0);
  for (const column of shown) {
    const extra = Math.max(0, Math.min(room, column.needed - column.width));
    column.width += extra;
    room -= extra;
  }
  return sessions.map((_, row) =>
    joined(
      shown.map(({ cells, width, align }) => fit(cells[row], width, align)),
      ' '.repeat(GAP),
    ),
  );
}

function nameLabel({ name, state, running }: Session): Line {
  if (!running) return muted(name);
  return state.inbox.length > 0 || state.status === 'waiting' ? attention(name) : name;
}

function remarks(session: Session, now: number): Line {
  const { inbox, retryAt } = session.state;
  const [waiting] = session.running ? inbox.filter(({ kind }) => !retryAt || kind !== 'error') : [];
  const conflicts = (session.state.conflicts?.found ?? []).map((conflict) => conflict.with);
  return dotted([
    retryLabel(session, now),
    attention(waiting?.detail),
    muted(session.state.progress),
    conflicts.length > 0 && bad(`conflict: ${conflicts.join(', ')}`),
    endingLabel(session),
  ]);
}
