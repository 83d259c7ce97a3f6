import { EventEmitter } from 'node:events';
import type { StatusRules, View } from '../../../agents/status-rules.ts';
import type { Activity, SessionTerminal, Supervised } from '../../core/feature.ts';
import { isCommand, keysIn, lineLengthAfter } from './keys.ts';
import { ScreenFeed } from './screen-feed.ts';
import { Screen } from './screen.ts';
import { STATUS_QUERY, STATUS_QUERY_REPLY } from './signals.ts';
import { StatusTracker } from './status-tracker.ts';

/** Output that follows a key this closely is its echo, and no work. */
const ECHO_MS = 100;

/** Follows the session's terminal. It emits `view` whenever the screen or the activity may have changed. */
export class Monitor extends EventEmitter<{ view: [View]; setupDone: [] }> {
  readonly screen: Screen;
  /** Counts the times that the program was seen at work, also for less than one read. */
  workSeen = 0;
  /** The characters that the user has typed since the last Enter. */
  lineLength = 0;
  lastKeyAt = -Infinity;
  /** When the user last entered a line in the window. */
  lastTypedAt = -Infinity;
  /** Whether the last line began as one of the agent's own commands. */
  inCommand = false;
  /** While the worktree's `setup` runs, the screen is not the agent's, and the activity stays `starting`. */
  inSetup: boolean;
  lastOutputAt: number | undefined;
  private readonly feed: ScreenFeed;
  private readonly tracker: StatusTracker;
  private timer?: NodeJS.Timeout;
  private running = false;
  private errorsSeen = 0;
  private lineIsCommand = false;

  constructor(
    { events, plan }: Pick<Supervised, 'events' | 'plan'>,
    private readonly terminal: SessionTerminal,
    readonly rules: StatusRules | undefined,
  ) {
    super();
    this.inSetup = plan.pendingSetup !== undefined;
    this.screen = new Screen(terminal.columns, terminal.rows, () => this.noteSignal());
    this.tracker = new StatusTracker(rules);
    this.feed = new ScreenFeed(
      this.screen,
      () => terminal.holdOutput(),
      () => this.observe(),
    );
    events.on('output', (data) => this.takeOutput(data));
    events.on('input', (data) => this.takeInput(data));
    events.on('resize', (columns, rows) => void this.feed.flush().then(() => this.screen.resize(columns, rows)));
    events.on('started', () => {
      this.running = true;
      void this.look();
    });
  }

  get activity(): Activity {
    return this.tracker.activity;
  }

  /** Whether the screen agrees with the activity, or is on its way to another. */
  get steady(): boolean {
    return this.tracker.steady;
  }

  /** Resolves when the screen shows all that has been printed. */
  catchUp(): Promise<void> {
    return this.feed.flush();
  }

  async look(): Promise<View> {
    await this.catchUp();
    return this.observe();
  }

  /** Resolves with whether a view has passed the test within that time. */
  until(test: (view: View) => boolean, limitMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (passed: boolean): void => {
        clearTimeout(timer);
        this.off('view', check);
        resolve(passed);
      };
      const check = (view: View): unknown => test(view) && finish(true);
      const timer = setTimeout(finish, limitMs, false);
      this.on('view', check);
      void this.look();
    });
  }

  takeInput(data: Buffer): void {
    const keys = keysIn(data);
    if (keys === '') return;
    this.lastKeyAt = performance.now();
    // These keys answer a dialog, and are not on the agent's line.
    if (this.activity === 'waiting' && this.rules?.inputBox) return;
    if (this.lineLength === 0) this.lineIsCommand = isCommand(keys);
    if (keys.includes('\r') && (this.lineLength > 0 || keys.trim() !== '')) {
      [this.lastTypedAt, this.inCommand] = [this.lastKeyAt, this.lineIsCommand];
    }
    this.lineLength = lineLengthAfter(this.lineLength, keys);
  }

  async stop(): Promise<void> {
    this.running = false;
    clearTimeout(this.timer);
    await this.catchUp();
  }

  private takeOutput(data: Buffer): void {
    // At once, because the program gives up when tmux answers the question that it sends next.
    if (data.includes(STATUS_QUERY)) void this.terminal.type(STATUS_QUERY_REPLY);
    const now = performance.now();
    if (this.lineLength === 0 || now - this.lastKeyAt > ECHO_MS) this.lastOutputAt = now;
    this.feed.push(data);
  }

  private noteSignal(): void {
    const { title, report, errors, setupDone } = this.screen.signals;
    if (this.inSetup) return setupDone ? this.endSetup() : undefined;
    const isAtWork = report ? report === 'working' || report === 'blocked' : this.rules?.workingTitle?.test(title);
    // A turn that fails at once may be reported only by its error.
    if (isAtWork || errors > this.errorsSeen) this.workSeen++;
    this.errorsSeen = errors;
  }

  private endSetup(): void {
    this.inSetup = false;
    this.tracker.leftOver = this.screen.view().rows.join('');
    this.emit('setupDone');
  }

  private observe(): View {
    const view = this.screen.view();
    if (!this.running) return view;
    const now = performance.now();
    const quietMs = this.lastOutputAt === undefined ? undefined : now - this.lastOutputAt;
    if (!this.inSetup) this.tracker.observe(view, now, quietMs);
    if (this.activity === 'working' && this.steady) this.workSeen++;
    clearTimeout(this.timer);
    const { dueAt } = this.tracker;
    if (dueAt !== undefined) this.timer = setTimeout(() => void this.look(), dueAt - now + 1);
    this.emit('view', view);
    return view;
  }
}
