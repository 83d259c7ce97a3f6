import type { Session } from '../../records/session.ts';
import { type Attempt, compareGroup } from '../../sessions/tasks/compare.ts';
import type { MainScreen } from '../actions.ts';
import { showAnswer } from '../reading.ts';
import { pick } from '../review/merge.ts';
import { openReview } from '../review/screen.ts';
import { busy } from '../ui/dialogs.ts';
import { bind, type KeyTable } from '../ui/keys.ts';
import { box, clamp, INSET, locate, show, wheelRows } from '../ui/widgets.ts';
import { compareLines, layOut, memberAt } from './draw.ts';

/** A group's members side by side, of which one is selected. */
class Comparison {
  index = 0;
  close = (): void => {};
  private measured: Attempt[] = [];
  /** The members' statuses as of the last measuring. */
  private measuredAt = '';

  constructor(
    readonly dashboard: MainScreen,
    readonly group: string,
  ) {}

  /** With the sessions as they are now, and without those that have been removed. */
  get attempts(): Attempt[] {
    return this.members.flatMap((session) => {
      const attempt = this.measured.find((other) => other.session.id === session.id);
      return attempt ? [{ ...attempt, session }] : [];
    });
  }

  get selected(): Session | undefined {
    this.move(0);
    return this.attempts[this.index]?.session;
  }

  /** A turn has begun or ended, or a reply has come. */
  get isStale(): boolean {
    return this.members.length > 0 && this.statuses !== this.measuredAt;
  }

  move(by: number): void {
    this.index = clamp(this.index + by, 0, this.attempts.length - 1);
  }

  async measure(): Promise<void> {
    const at = (this.measuredAt = this.statuses);
    const measured = await compareGroup(this.dashboard.ui.env, this.group);
    if (at === this.measuredAt) this.measured = measured;
  }

  private get members(): Session[] {
    return this.dashboard.board.all.filter(({ group }) => group === this.group);
  }

  private get statuses(): string {
    return JSON.stringify(this.members.map(({ id, state }) => [id, state.since, state.reply, state.changes]));
  }
}

const onSelected = (run: (it: Comparison, session: Session) => unknown) => (it: Comparison) =>
  it.selected && run(it, it.selected);

export const compareKeys: KeyTable<Comparison> = {
  title: 'Compare',
  bindings: [
    { keys: ['Right', 'l', 'Tab'], help: 'the next session', hint: 'next', run: (it) => it.move(1) },
    { keys: ['Left', 'h', 'BTab'], help: 'the session before', run: (it) => it.move(-1) },
    {
      keys: ['Enter', 'D'],
      help: 'its diff',
      hint: 'diff',
      run: onSelected(({ dashboard: { ui, merges } }, session) => openReview(ui, session, merges)),
    },
    {
      keys: ['A'],
      help: 'its whole answer',
      hint: 'answer',
      run: onSelected(({ dashboard }, session) => showAnswer(dashboard.ui, session)),
    },
    {
      keys: ['p'],
      help: 'pick it: merge it, and then delete the others',
      hint: 'pick',
      run: onSelected(async ({ dashboard: { ui, merges }, close }, session) => {
        const { staysOpen, news } = await pick(ui, merges, session);
        if (!staysOpen) close();
        ui.flash(news);
      }),
    },
    { keys: ['r'], help: 'look at the files again', run: (it) => it.measure() },
    { keys: ['Escape', 'q'], help: 'back to the sessions', hint: 'back', pinned: true, run: (it) => it.close() },
  ],
};

/** Opens on that member, and leaves the main screen on the one that was selected last. */
export async function openComparison(dashboard: MainScreen, { id, group }: Session): Promise<void> {
  if (!group) return;
  const { ui, board } = dashboard;
  const comparison = new Comparison(dashboard, group);
  await busy(ui, `Comparing ${group}`, () => comparison.measure());
  comparison.move(comparison.attempts.findIndex(({ session }) => session.id === id));
  const element = box(INSET);
  await ui.open((close) => {
    comparison.close = () => {
      if (comparison.selected) board.select(comparison.selected.id);
      close();
    };
    return {
      element,
      keys: () => bind(compareKeys, comparison),
      draw() {
        if (comparison.isStale) ui.background(() => comparison.measure());
        comparison.move(0);
        show(element, compareLines(group, comparison.attempts, comparison.index, element));
      },
      onMouse(mouse) {
        const point = locate(element, mouse);
        if (wheelRows(mouse) || !point) return comparison.move(Math.sign(wheelRows(mouse)));
        comparison.index = memberAt(point.x, layOut(comparison.attempts.length, comparison.index, element.width));
      },
    };
  });
}
