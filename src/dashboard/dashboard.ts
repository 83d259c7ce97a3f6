import { describeError } from '../base/errors.ts';
import { inspectConfig } from '../config/load.ts';
import type { Listing } from '../records/list.ts';
import type { Session } from '../records/session.ts';
import { attach, type MainScreen } from './actions.ts';
import { Board } from './board/board.ts';
import { notices } from './board/summary.ts';
import { BoardView } from './board/view.ts';
import { InboxView } from './inbox/screen.ts';
import { mainKeys } from './keys.ts';
import { Launcher } from './launch/launcher.ts';
import { PreviewFeed } from './preview/feed.ts';
import { Merges } from './review/merges.ts';
import { PullRequestWatch } from './review/pull-request-watch.ts';
import type { Mouse } from './ui/input.ts';
import { bind, type Key } from './ui/keys.ts';
import { type Line, muted } from './ui/text.ts';
import type { Ui } from './ui/ui.ts';
import type { View } from './ui/view.ts';
import { type Box, wheelRows } from './ui/widgets.ts';

/** The main screen. It shows and commands the sessions, and owns none of them. */
export class Dashboard implements MainScreen, View {
  readonly board = new Board();
  readonly movable = this.board;
  readonly merges = new Merges();
  readonly launcher: Launcher;
  readonly element: Box;
  private readonly view: BoardView;
  private readonly preview: PreviewFeed;
  private readonly pullRequests: PullRequestWatch;
  /** The work in the background, each with the line that shows meanwhile. */
  private readonly tasks = new Map<Promise<unknown>, string>();
  private readonly quitting = new AbortController();
  private inbox: InboxView | undefined;
  private settingsProblem: string | undefined;

  constructor(
    readonly ui: Ui,
    readonly cwd: string,
    private readonly popup: boolean,
    private readonly close: () => void,
  ) {
    this.launcher = new Launcher(ui, this.board);
    this.view = new BoardView(this.board, ui.env);
    this.element = this.view.element;
    this.preview = new PreviewFeed(ui.env, () => ui.render());
    this.pullRequests = new PullRequestWatch(ui.env, (problems) => this.update({ sessions: this.board.all, problems }));
  }

  keys(): Key[] {
    return bind(mainKeys, this);
  }

  draw(): void {
    this.preview.follow(this.board.selected);
    this.view.draw([...notices(this.board, this.settingsProblem), ...this.merges.notices()], this.preview.rows);
  }

  async onMouse(mouse: Mouse): Promise<void> {
    const session = this.view.sessionAt(mouse);
    if (wheelRows(mouse)) return this.board.move(Math.sign(wheelRows(mouse)));
    if (session) this.board.select(session.id);
    if (session && mouse.action === 'double-click') await attach(this, session);
  }

  /** A damaged record is reported once, when it is set aside, so problems are kept. */
  update({ sessions, problems }: Listing): void {
    this.board.update(sessions, [...new Set([...this.board.problems, ...problems])]);
    this.pullRequests.follow(sessions);
    this.inbox?.cursor.update(sessions, Date.now());
    this.ui.render();
  }

  /** Brings up to date what changes with no event: ages, and a settings file that was mended elsewhere. */
  tick(): void {
    if (this.settingsProblem) this.checkSettings();
    this.ui.render();
  }

  checkSettings(): void {
    try {
      inspectConfig(this.ui.env, this.cwd);
      this.settingsProblem = undefined;
    } catch (error) {
      this.settingsProblem = describeError(error);
    }
    this.ui.render();
  }

  async openInbox(): Promise<void> {
    const goTo = (session: Session): Promise<void> => attach(this, session);
    await this.ui.open((close) => (this.inbox = new InboxView(this.ui, this.board.all, goTo, close)));
    this.inbox = undefined;
  }

  runInBackground(start: string, work: (quitting: AbortSignal) => Promise<Line>): void {
    const { ui, tasks, quitting } = this;
    const showActivity = (): void => {
      ui.activity = tasks.size > 0 && muted([...tasks.values()].join('  '));
      ui.render();
    };
    const task = work(quitting.signal).finally(() => {
      tasks.delete(task);
      showActivity();
    });
    tasks.set(task, start);
    ui.flash(undefined);
    showActivity();
    ui.background(async () => ui.flash(await task));
  }

  closeIfPopup(): void {
    if (this.popup) this.ui.background(() => this.quit());
  }

  async quit(): Promise<void> {
    if (!(await this.merges.mayQuit(this.ui))) return;
    this.ui.flash(muted('Finishing what was started…'));
    this.quitting.abort();
    await Promise.allSettled([this.launcher.settled(), ...this.tasks.keys()]);
    this.preview.follow(undefined);
    this.pullRequests.follow([]);
    this.close();
  }
}
