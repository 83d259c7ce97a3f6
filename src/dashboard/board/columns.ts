import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { attention, clip, bad, fit, joined, type Line, lineWidth, muted, plainText, widest } from '../ui/text.ts';
import {
  age,
  branchOf,
  changesLabel,
  dotted,
  endingLabel,
  retryLabel,
  runtimeLabel,
  spentLabel,
  useLabels,
} from './labels.ts';
import { shownStatus, statusLabel } from './status.ts';
import { behindLabel, checkLabel, pullRequestLabel, replyLabel, taskLabel } from './work.ts';

interface Column {
  title: string;
  /** `width` is absent while the columns are being measured. */
  cell(session: Session, now: number, width?: number): Line;
  /** It grows to this with the room that no claim takes. */
  most: number;
  align?: 'right';
  /** Keeps its width whatever it holds, so that a change of status moves nothing. */
  steady?: boolean;
}

/** A column's bid for a width, or for less if its content needs less. */
interface Claim {
  column: ColumnName;
  width: number;
  /** It is granted even where there is no room. */
  always?: boolean;
  /** Where there is no room for `width`, it takes what is left, down to this. */
  squeezed?: number;
  /** Only this part of the column's content counts. */
  content?(session: Session, now: number): Line;
}

type ColumnName = keyof typeof COLUMNS;
type Table = Record<ColumnName, Column>;

const GAP = 2;

/** From left to right. */
const COLUMNS = {
  name: { title: '', cell: nameLabel, most: 32 },
  status: { title: 'status', cell: (it) => statusLabel(shownStatus(it)), most: 10, steady: true },
  age: { title: 'for', cell: (it, now) => muted(age(sinceOf(it), now)), most: 4, align: 'right' },
  program: { title: 'agent', cell: ({ program }) => program, most: 16 },
  profile: { title: 'profile', cell: ({ profile }) => muted(profile), most: 20 },
  runtime: { title: 'in', cell: runtimeLabel, most: 6 },
  site: { title: 'on', cell: ({ site }) => site, most: 16 },
  branch: { title: 'branch', cell: (it) => branchOf(it) !== it.name && muted(branchOf(it)), most: 32 },
  changes: { title: 'lines', cell: changesLabel, most: 15 },
  check: { title: 'check', cell: (it) => checkLabel(it).short, most: 6 },
  behind: { title: 'behind', cell: (it) => behindLabel(it).short, most: 6, align: 'right' },
  pullRequest: { title: 'PR', cell: (it) => pullRequestLabel(it).short, most: 15 },
  spent: { title: 'cost', cell: (it) => spentLabel(it).short, most: 12, align: 'right' },
  limit: { title: 'limit', cell: (it, now) => useLabels(it, now)[0]?.short, most: 14 },
  task: { title: 'task', cell: taskLabel, most: 48 },
  latest: { title: 'latest', cell: newsLabel, most: 200 },
} satisfies Record<string, Column>;

/** Where the task finds no room of its own, it stands in the last column until there is news. */
const NARROW_COLUMNS = {
  ...COLUMNS,
  task: { ...COLUMNS.task, cell: () => undefined },
  latest: { ...COLUMNS.latest, title: 'task or reply', cell: newsOrTask },
};

const NAMES = Object.keys(COLUMNS) as ColumnName[];

/** Room goes to the first claim first. */
const CLAIMS: Claim[] = [
  { column: 'name', width: 14, always: true },
  { column: 'status', width: 10, always: true },
  { column: 'age', width: 3, always: true },
  { column: 'program', width: 8, always: true },
  { column: 'runtime', width: 6, always: true, content: (it) => !isSandboxed(it) && runtimeLabel(it) },
  { column: 'site', width: 8, always: true },
  { column: 'latest', width: 20, squeezed: 8, content: remarks },
  { column: 'changes', width: 15 },
  { column: 'check', width: 6 },
  { column: 'pullRequest', width: 15 },
  { column: 'latest', width: 40, squeezed: 8, content: remarks },
  { column: 'limit', width: 14, content: (it, now) => useLabels(it, now).find(({ tight }) => tight)?.short },
  { column: 'latest', width: 14 },
  { column: 'behind', width: 6 },
  { column: 'spent', width: 12 },
  { column: 'name', width: 24, squeezed: 14 },
  { column: 'latest', width: 24, squeezed: 8 },
  { column: 'task', width: 24, squeezed: 16 },
  { column: 'latest', width: 40, squeezed: 8 },
  { column: 'task', width: 40, squeezed: 16 },
  { column: 'profile', width: 8 },
  { column: 'runtime', width: 6 },
  { column: 'limit', width: 14 },
  { column: 'branch', width: 10 },
];

/** Lays the sessions out as a table of this width. Columns that are empty, or find no room, are left out. */
export function tableOf(sessions: Session[], columns: number, now: number): { titles: Line; rows: Line[] } {
  const wide = widthsOf(COLUMNS, sessions, columns, now);
  const isNarrow = !wide.has('task') && sessions.some(({ task }) => task);
  const table: Table = isNarrow ? NARROW_COLUMNS : COLUMNS;
  const widths = isNarrow ? widthsOf(table, sessions, columns, now) : wide;
  const shown = NAMES.filter((name) => widths.has(name));
  const row = (cellOf: (column: Column, width?: number) => Line): Line =>
    joined(
      shown.map((name) => fit(cellOf(table[name], widths.get(name)), widths.get(name) ?? 0, table[name].align)),
      ' '.repeat(GAP),
    );
  return {
    titles: row(({ title }) => muted(title)),
    rows: sessions.map((session) => row(({ cell }, width) => cell(session, now, width))),
  };
}

function widthsOf(table: Table, sessions: Session[], columns: number, now: number): Map<ColumnName, number> {
  const widths = new Map<ColumnName, number>();
  let room = columns + GAP;
  const grant = ({ column: name, width, always, squeezed, content }: Claim): void => {
    const column = table[name];
    const filled = widest(sessions.map((session) => (content ?? column.cell)(session, now)));
    if (filled === 0) return;
    const wanted = column.steady ? width : Math.min(width, Math.max(filled, lineWidth(column.title)));
    const held = widths.get(name) ?? -GAP;
    const granted = always ? wanted : Math.min(wanted, held + room);
    if (granted <= held || granted < Math.min(wanted, squeezed ?? wanted)) return;
    widths.set(name, granted);
    room -= granted - held;
  };
  CLAIMS.forEach(grant);
  for (const column of NAMES) {
    if (widths.has(column)) grant({ column, width: table[column].most, squeezed: 1 });
  }
  return widths;
}

function nameLabel(session: Session, _now: number, width = Infinity): Line {
  const status = shownStatus(session);
  const { group = '' } = session;
  // Only their ends tell the members of a group apart.
  const end = group && session.name.startsWith(group) ? session.name.slice(group.length) : '';
  const name = end ? [clip(group, width - lineWidth(end)), end] : session.name;
  if (!session.running || status === 'merged' || status === 'queued') return muted(name);
  return status === 'waiting' || status === 'paused' ? attention(name) : name;
}

function sinceOf(session: Session): string {
  const { status, since, inbox } = session.state;
  return shownStatus(session) === 'waiting' && status !== 'waiting' ? (inbox[0]?.since ?? since) : since;
}

function newsOrTask(session: Session, now: number): Line {
  const news = newsLabel(session, now);
  return plainText(news) ? news : taskLabel(session);
}

function newsLabel(session: Session, now: number): Line {
  return dotted([remarks(session, now), replyLabel(session)]);
}

function remarks(session: Session, now: number): Line {
  const { inbox, retryAt, queued, progress } = session.state;
  const [waiting] = session.running ? inbox.filter(({ kind }) => !retryAt || kind !== 'error') : [];
  const conflicts = (session.state.conflicts?.found ?? []).map((conflict) => conflict.with);
  return dotted([
    session.state.unreachable && bad('unreachable'),
    retryLabel(session, now),
    attention(waiting?.detail),
    (!queued || session.site !== undefined) && muted(progress),
    conflicts.length > 0 && bad(`conflict: ${conflicts.join(', ')}`),
    endingLabel(session),
  ]);
}
