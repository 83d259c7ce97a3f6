import type { Session } from '../../records/session.ts';
import { clamp } from '../ui/widgets.ts';
import { shownStatus } from './status.ts';

/** The sessions as the main screen has them: in order, filtered, some marked and one selected. */
export class Board {
  all: Session[] = [];
  shown: Session[] = [];
  /** Records that could not be read. */
  problems: string[] = [];
  filter = '';
  pageRows = 1;
  private readonly marks = new Set<string>();
  private selectedId: string | undefined;
  private expectedId: string | undefined;

  get selected(): Session | undefined {
    return this.shown[this.index];
  }

  /** Only those that the filter shows, so that no key acts on what cannot be seen. */
  get marked(): Session[] {
    return this.shown.filter((session) => this.isMarked(session));
  }

  /** What an action is for: the marked sessions, else the selected one. */
  get targets(): Session[] {
    return this.marked.length > 0 ? this.marked : this.shown.filter(({ id }) => id === this.selectedId);
  }

  get interrupted(): Session[] {
    return this.all.filter((session) => !session.running && session.state.interrupted);
  }

  update(sessions: Session[], problems: string[] = []): void {
    this.all = sessions.toSorted(byProjectThenAge);
    this.problems = problems;
    this.setFilter(this.filter);
    if (this.expectedId) this.select(this.expectedId);
    if (this.expectedId === this.selectedId) this.expectedId = undefined;
  }

  /** The selection stays on its session. Where that is gone, it stays in its place. */
  setFilter(filter: string): void {
    const place = this.index;
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    this.filter = filter;
    this.shown = this.all.filter((session) => words.every((word) => searchText(session).includes(word)));
    if (!this.selected) this.selectAt(place);
  }

  /** Lifts a filter that hides it. */
  select(id: string): void {
    if (!this.all.some((session) => session.id === id)) return;
    if (!this.shown.some((session) => session.id === id)) this.setFilter('');
    this.selectedId = id;
  }

  /** Selects a session that is about to be listed. */
  expect(id: string): void {
    this.expectedId = id;
  }

  selectAt(index: number): void {
    this.selectedId = this.shown[clamp(index, 0, this.shown.length - 1)]?.id ?? this.selectedId;
  }

  move(rows: number): void {
    this.selectAt(this.index + rows);
  }

  isMarked(session: Session): boolean {
    return this.marks.has(session.id);
  }

  toggleMark(): void {
    if (this.selected && !this.marks.delete(this.selected.id)) this.marks.add(this.selected.id);
  }

  toggleAllMarks(): void {
    if (this.marked.length === this.shown.length) this.clearMarks();
    else for (const { id } of this.shown) this.marks.add(id);
  }

  clearMarks(): void {
    this.marks.clear();
  }

  /** Takes one step back to the plain list. */
  clear(): void {
    if (this.marked.length > 0) this.clearMarks();
    else if (this.filter) this.setFilter('');
    else this.problems = [];
  }

  private get index(): number {
    return this.shown.findIndex(({ id }) => id === this.selectedId);
  }
}

/** Status plays no part, so no row moves while it is being looked at. */
function byProjectThenAge(a: Session, b: Session): number {
  return compare(a.project, b.project) || compare(a.createdAt, b.createdAt) || compare(a.id, b.id);
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Of the project only the last name counts: the folders above it would match every session. */
function searchText(session: Session): string {
  const { name, program, profile, runtime, project, worktree, group, state } = session;
  const branch = state.branch ?? worktree?.branch;
  const words = [name, program, profile, runtime, state.status, shownStatus(session), branch, group];
  return [...words, project.split('/').at(-1)].join('\n').toLowerCase();
}
