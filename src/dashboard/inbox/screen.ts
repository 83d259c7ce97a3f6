import { describeError } from '../../base/errors.ts';
import { request } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';
import { age } from '../board/facts.ts';
import { keyTo } from '../board/summary.ts';
import {
  accent,
  attention,
  bad,
  bind,
  bold,
  type Canvas,
  fit,
  good,
  type Key,
  type KeyTable,
  type Line,
  lineWidth,
  List,
  type Mouse,
  movementKeys,
  muted,
  type Ui,
  type View,
  wrap,
} from '../ui/index.ts';
import { type Entry, InboxCursor, SETTLE_MS } from './cursor.ts';
import { bodyOf, type Choice, hintFor, outcomeOf } from './wording.ts';

const NAME_WIDTH = 20;

export const inboxKeys: KeyTable<InboxView> = {
  title: 'Inbox',
  bindings: [
    {
      keys: ['Enter'],
      help: 'go to the session',
      hint: 'attach',
      when: (view) => view.cursor.selected !== undefined,
      run: (view) => view.attach(),
    },
    { keys: ['Escape', 'q', 'i'], help: 'back', hint: 'back', pinned: true, run: (view) => view.close() },
  ],
};

/** All that waits for the user. The keys that answer are the selected item's own. */
export class InboxView implements View {
  readonly cursor: InboxCursor;
  private readonly list = new List(() => this.cursor.entries);
  /** The sessions to which an answer is on its way. */
  private readonly answering = new Set<string>();
  private settling: NodeJS.Timeout | undefined;

  constructor(
    private readonly ui: Ui,
    sessions: Session[],
    private readonly goTo: (session: Session) => Promise<void>,
  ) {
    this.cursor = new InboxCursor(sessions);
  }

  keys(): Key[] {
    const entry = this.cursor.selected;
    const open = entry && !entry.gone && this.cursor.isSettled(Date.now());
    const answers = (entry?.item.choices ?? []).map((choice) => ({
      keys: [choice.key],
      help: choice.label,
      hint: open ? hintFor(entry.item, choice) : undefined,
      enabled: true,
      run: () => entry && this.answer(entry, choice),
    }));
    return [...answers, ...bind(inboxKeys, this), ...bind(movementKeys, this.cursor)];
  }

  draw(screen: Canvas): void {
    const canvas = screen.part({ x: 1, width: screen.width - 2 });
    const { entries, selected } = this.cursor;
    canvas.line(0, [bold(accent('sandmux')), '  ', bold('Inbox')]);
    if (!selected) return canvas.centre(Math.floor(canvas.height / 2.5), muted('Nothing waits for you.'));
    const height = Math.min(entries.length, Math.floor(canvas.height / 3));
    const nameWidth = Math.min(NAME_WIDTH, Math.max(...entries.map(({ session }) => lineWidth(session.name))));
    canvas.right(0, muted(`${this.cursor.index + 1} of ${entries.length}`));
    this.list.index = this.cursor.index;
    this.list.draw(canvas.part({ y: 2, height }), (entry) => row(entry, nameWidth));
    canvas.rule(height + 3, bold(selected.session.name));
    this.drawItem(canvas.part({ y: height + 4 }), selected);
  }

  onMouse(mouse: Mouse): void {
    this.list.onMouse(mouse);
    if (this.list.index !== this.cursor.index) this.cursor.move(this.list.index - this.cursor.index);
  }

  async attach(): Promise<void> {
    const session = this.cursor.selected?.session;
    this.close();
    if (session) await this.goTo(session);
  }

  close(): void {
    clearTimeout(this.settling);
    this.ui.close(this);
  }

  private drawItem(canvas: Canvas, { item, gone }: Entry): void {
    if (gone) return canvas.line(1, [muted('This no longer waits.  '), keyTo('↓', 'next')]);
    const settled = this.cursor.isSettled(Date.now());
    clearTimeout(this.settling);
    if (!settled) this.settling = setTimeout(() => this.ui.render(), SETTLE_MS / 4);
    const choices = item.choices.length > 0 ? item.choices : [{ key: 'Enter', label: 'answer in its window' }];
    const answers = choices.flatMap(({ key, label }) => wrap(keyTo(key, label), canvas.width));
    const body = bodyOf(item).flatMap((line) => wrap(line, canvas.width));
    const room = Math.max(1, canvas.height - answers.length - 1);
    canvas.lines([...abridged(body, room), '', ...(settled ? answers : [])]);
  }

  /** The answer goes in the background, so that a supervisor that is slow to take it holds up no other key. */
  private answer(entry: Entry, choice: Choice): void {
    const { id, name } = entry.session;
    if (entry.gone) return this.ui.flash(attention('Not sent: that no longer waits.'));
    if (this.answering.has(id)) return this.ui.flash(attention(`Not sent: ${name} has yet to take the last answer.`));
    if (!this.cursor.accepts(Date.now())) return this.ui.flash(attention('Not sent: this one has only just come up.'));
    this.answering.add(id);
    this.ui.background(() => this.send(entry, choice).finally(() => this.answering.delete(id)));
  }

  private async send(entry: Entry, choice: Choice): Promise<void> {
    try {
      await request(entry.session, 'answer', entry.item.id, choice.key);
      this.cursor.finish(entry, Date.now());
      this.ui.flash(good(outcomeOf(entry.session.name, entry.item, choice)));
    } catch (error) {
      this.ui.flash(bad(describeError(error).replace(/\n\s*/g, '. ')));
    }
  }
}

function row({ session, item, gone }: Entry, nameWidth: number): Line {
  const name = fit(session.name, nameWidth + 2);
  if (gone) return muted([name, 'no longer waits']);
  return [name, fit(attention(item.kind), 9), fit(muted(age(item.since, Date.now())), 4, 'right'), '  ', item.detail];
}

/** It says what was left out, since an answer may depend on it. */
function abridged(lines: Line[], room: number): Line[] {
  if (lines.length <= room) return lines;
  const rest = attention(`… ${lines.length - room + 1} more lines; Enter shows them in the session`);
  return [...lines.slice(0, room - 1), rest];
}
