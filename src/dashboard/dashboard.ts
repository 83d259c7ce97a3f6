import { describeError } from '../base/errors.ts';
import { inspectConfig } from '../config/load.ts';
import type { Listing } from '../records/list.ts';
import { attach } from './actions.ts';
import { Board } from './board/board.ts';
import { drawBoard } from './board/draw.ts';
import { SessionList } from './board/list.ts';
import { notices } from './board/summary.ts';
import type { Controls } from './controls.ts';
import { InboxView } from './inbox/screen.ts';
import { mainKeys } from './keys.ts';
import { Launcher } from './launch/launcher.ts';
import { PreviewFeed } from './preview/feed.ts';
import { Merges } from './review/merges.ts';
import { bind, type Canvas, type Key, type Mouse, movementKeys, muted, type Ui, wheelRows } from './ui/index.ts';

/** The main screen. It shows and commands the sessions, and owns none of them. */
export class Dashboard implements Controls {
  readonly board = new Board();
  readonly merges = new Merges();
  readonly launcher: Launcher;
  private readonly list: SessionList;
  private readonly preview: PreviewFeed;
  private readonly tasks = new Set<Promise<unknown>>();
  private inbox: InboxView | undefined;
  private settingsProblem: string | undefined;

  constructor(
    readonly ui: Ui,
    readonly cwd: string,
    private readonly popup: boolean,
  ) {
    this.launcher = new Launcher(ui, this.board);
    this.list = new SessionList(this.board, ui.env);
    this.preview = new PreviewFeed(ui.env, () => ui.render());
  }

  keys(): Key[] {
    return [...bind(mainKeys, this), ...bind(movementKeys, this.board)];
  }

  draw(canvas: Canvas): void {
    const { board, list, preview } = this;
    preview.follow(board.selected);
    drawBoard(canvas, {
      board,
      list,
      notices: [...notices(board, this.settingsProblem), ...this.merges.notices()],
      screen: preview.rows,
    });
  }

  async onMouse(mouse: Mouse): Promise<void> {
    const session = this.list.sessionAt(mouse);
    if (wheelRows(mouse)) return this.board.move(Math.sign(wheelRows(mouse)));
    if (session) this.board.select(session.id);
    if (session && mouse.action === 'double-click') await attach(this, session);
  }

  /** A damaged record is reported once, when it is set aside, so problems are kept. */
  update({ sessions, problems }: Listing): void {
    this.board.update(sessions, [...new Set([...this.board.problems, ...problems])]);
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
    this.inbox = new InboxView(this.ui, this.board.all, (session) => attach(this, session));
    await this.ui.open(this.inbox);
    this.inbox = undefined;
  }

  report(start: string, work: () => Promise<string | undefined>): void {
    this.ui.flash(muted(start));
    const task = work().finally(() => {
      this.tasks.delete(task);
      this.ui.flash(undefined);
    });
    this.tasks.add(task);
    this.ui.background(async () => this.ui.flash(await task));
  }

  /** A popup would cover the window that the user went to. */
  wentAway(): void {
    if (this.popup) this.ui.background(() => this.quit());
  }

  async quit(): Promise<void> {
    if (!(await this.merges.mayQuit(this.ui))) return;
    this.ui.flash(muted('Finishing what was started…'));
    await Promise.allSettled([this.launcher.settled(), ...this.tasks]);
    this.preview.follow(undefined);
    this.ui.close(this);
  }
}
