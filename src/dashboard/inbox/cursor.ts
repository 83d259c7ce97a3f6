import type { InboxItem, Session } from '../../records/session.ts';
import { clamp } from '../ui/widgets.ts';

export interface Entry {
  session: Session;
  item: InboxItem;
  /** It no longer waits, and is kept only because the cursor is on it. */
  gone?: boolean;
}

/** How long an item that came under the cursor by itself takes no answer. Longer than a key's repeat delay. */
export const SETTLE_MS = 700;

/** All that waits, oldest first. */
export function inboxEntries(sessions: Session[]): Entry[] {
  return sessions
    .flatMap((session) => (session.running ? session.state.inbox.map((item) => ({ session, item })) : []))
    .sort(byAge);
}

/** The inbox and its selection. It sees to it that a key meant for one item cannot answer another. */
export class InboxCursor {
  entries: Entry[];
  selected: Entry | undefined;
  pageRows = 1;
  private settledAt = 0;
  /** Answered here, though a record may still list them for a moment. */
  private answered: Entry[] = [];

  constructor(sessions: Session[]) {
    this.entries = inboxEntries(sessions);
    this.selected = this.entries[0];
  }

  /** When the selected item goes away by itself, the cursor stays on its empty place until the user moves it. */
  update(sessions: Session[], now: number): void {
    const listed = inboxEntries(sessions);
    this.answered = this.answered.filter((entry) => listed.some((other) => same(entry, other)));
    this.entries = listed.filter((entry) => !this.answered.some((other) => same(entry, other)));
    const { selected } = this;
    if (!selected) return this.slideTo(0, now);
    this.selected = this.entries.find((entry) => same(entry, selected)) ?? { ...selected, gone: true };
    if (this.selected.gone) this.entries = [...this.entries, this.selected].sort(byAge);
  }

  move(rows: number): void {
    const previous = this.selected;
    const others = this.entries.filter((entry) => entry !== previous);
    this.selected = this.entries[clamp(this.index + rows, 0, this.entries.length - 1)];
    if (this.selected?.gone) this.selected = rows > 0 ? others.at(-1) : others[0];
    this.entries = this.entries.filter((entry) => !entry.gone);
    if (this.selected !== previous) this.settledAt = 0;
  }

  /** Takes an item that was answered out, and goes on to the next. */
  finish(entry: Entry, now: number): void {
    const place = this.index;
    this.answered.push(entry);
    this.entries = this.entries.filter((other) => !same(entry, other));
    if (!this.selected || same(entry, this.selected)) this.slideTo(place, now);
  }

  isSettled(now: number): boolean {
    return now >= this.settledAt;
  }

  /** Whether a key pressed now counts. One that does not starts the wait again, so a held key never gets through. */
  accepts(now: number): boolean {
    if (this.isSettled(now)) return true;
    this.settledAt = now + SETTLE_MS;
    return false;
  }

  get index(): number {
    return this.entries.findIndex((entry) => entry === this.selected);
  }

  private slideTo(index: number, now: number): void {
    this.selected = this.entries[clamp(index, 0, this.entries.length - 1)];
    this.settledAt = now + SETTLE_MS;
  }
}

function same(a: Entry, b: Entry): boolean {
  return a.session.id === b.session.id && a.item.id === b.item.id && a.item.since === b.item.since;
}

function byAge(a: Entry, b: Entry): number {
  return Date.parse(a.item.since) - Date.parse(b.item.since);
}
