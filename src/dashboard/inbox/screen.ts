import { describeError } from '../../base/errors.ts';
import { request } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';
import { age, keyTo, oneLine } from '../board/labels.ts';
import type { Mouse } from '../ui/input.ts';
import { bind, type Key, type KeyTable } from '../ui/keys.ts';
import {
  attention,
  bad,
  bold,
  centred,
  fit,
  good,
  heading,
  type Line,
  muted,
  rule,
  type Size,
  spread,
  widest,
  wrap,
} from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import type { View } from '../ui/view.ts';
import { box, INSET, inside, List, place, show } from '../ui/widgets.ts';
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
  readonly movable: InboxCursor;
  readonly element = box(INSET);
  private readonly list = new List(() => this.cursor.entries, { parent: this.element });
  private readonly detail = box({ parent: this.element });
  /** The sessions to which an answer is on its way, and whether a further key was dropped meanwhile. */
  private readonly answering = new Map<string, boolean>();
  private settling: NodeJS.Timeout | undefined;

  constructor(
    private readonly ui: Ui,
    sessions: Session[],
    private readonly goTo: (session: Session) => Promise<void>,
    readonly close: () => void,
  ) {
    this.cursor = this.movable = new InboxCursor(sessions);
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
    return [...answers, ...bind(inboxKeys, this)];
  }

  draw(): void {
    const { element, list, detail } = this;
    const { entries, selected, index } = this.cursor;
    const height = Math.min(entries.length, Math.floor(element.height / 3));
    place(list.element, { top: 2, height });
    place(detail, { top: selected ? height + 3 : 1 });
    const position = selected && muted(`${index + 1} of ${entries.length}`);
    show(element, [spread(heading(bold('Inbox')), position, element.width)]);
    const nameWidth = Math.min(NAME_WIDTH, widest(entries.map(({ session }) => session.name)));
    list.index = index;
    list.draw((entry) => row(entry, nameWidth));
    const size = inside(detail);
    if (!selected) return show(detail, centred([muted('Nothing waits for you.')], size));
    show(detail, [rule(size.width, bold(selected.session.name)), ...this.itemLines(selected, size)]);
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

  private itemLines({ item, gone }: Entry, { width, height }: Size): Line[] {
    if (gone) return ['', [muted('This no longer waits.  '), keyTo('↓', 'next')]];
    const settled = this.cursor.isSettled(Date.now());
    clearTimeout(this.settling);
    if (!settled) this.settling = setTimeout(() => this.ui.render(), SETTLE_MS / 4);
    const choices = item.choices.length > 0 ? item.choices : [{ key: 'Enter', label: 'answer in its window' }];
    const answers = choices.flatMap(({ key, label }) => wrap(keyTo(key, label), width));
    const body = bodyOf(item).flatMap((line) => wrap(line, width));
    const room = Math.max(1, height - answers.length - 2);
    return [...abridged(body, room), '', ...(settled ? answers : [])];
  }

  /** The answer goes in the background, so that a supervisor that is slow to take it holds up no other key. */
  private answer(entry: Entry, choice: Choice): void {
    const { id, name } = entry.session;
    if (entry.gone) return this.ui.flash(attention('Not sent: that no longer waits.'));
    if (this.answering.has(id)) {
      this.answering.set(id, true);
      return this.ui.flash(attention(`Not sent: ${name} has yet to take the last answer.`));
    }
    if (!this.cursor.accepts(Date.now())) return this.ui.flash(attention('Not sent: this one has only just come up.'));
    this.answering.set(id, false);
    this.ui.background(() => this.send(entry, choice).finally(() => this.answering.delete(id)));
  }

  private async send(entry: Entry, choice: Choice): Promise<void> {
    try {
      await request(entry.session, 'answer', entry.item.id, choice.key);
      this.cursor.finish(entry, Date.now());
      const dropped = this.answering.get(entry.session.id) && attention('Not sent: a second key.  ');
      this.ui.flash([dropped, good(outcomeOf(entry.session.name, entry.item, choice))]);
    } catch (error) {
      this.ui.flash(bad(oneLine(describeError(error))));
    }
  }
}

function row({ session, item, gone }: Entry, nameWidth: number): Line {
  const name = fit(session.name, nameWidth + 2);
  if (gone) return muted([name, 'no longer waits']);
  const since = fit(muted(age(item.since, Date.now())), 4, 'right');
  const reach = session.state.unreachable && [bad('unreachable'), ' · '];
  return [name, fit(attention(item.kind), 9), since, '  ', reach, item.detail];
}

/** It says what was left out, since an answer may depend on it. */
function abridged(lines: Line[], room: number): Line[] {
  if (lines.length <= room) return lines;
  const rest = attention(`… ${lines.length - room + 1} more lines; Enter shows them in the session`);
  return [...lines.slice(0, room - 1), rest];
}
