import type { View } from '../../../agents/status-rules.ts';
import { describeError, SandmuxError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import { maskSecrets } from '../../../home/mask.ts';
import type { FailedTurn } from '../../../records/session.ts';
import { clockTime } from '../../../usage/retry-time.ts';
import type { Supervised } from '../../core/feature.ts';
import { explainFailure } from './failure-advice.ts';
import { isCommand } from './keys.ts';
import type { Monitor } from './monitor.ts';
import type { PromptQueue } from './prompt-queue.ts';

const ITEM = 'failed-turn';
/** An error may be drawn a moment after the turn's end. One that shows later is an old one, scrolled into view. */
const VERDICT_MS = 3000;
/** For a prompt that was typed in the window. The agent still has it in its conversation. */
const TRY_AGAIN = 'Your last turn ended in an error. Go on with it.';

/** Notices a turn that ends in an error, and keeps it in the record and the inbox until it is dealt with. */
export class Failures {
  /** The prompt of the present turn, if it came from the queue. */
  private prompt?: string;
  private promptedAt = -Infinity;
  private workSeen = 0;
  /** `Infinity` during a turn. */
  private verdictBy = -Infinity;
  /** When work or a failure was last noticed. */
  private noticedAt = -Infinity;
  /** The error that the idle screen last showed. */
  private shown?: string;
  /** Set while the agent asks what to do about the failure, and from our answer until the turn has ended. */
  private dialog?: 'open' | 'closing';

  constructor(
    private readonly session: Supervised,
    private readonly monitor: Monitor,
    private readonly queue: PromptQueue,
    private readonly wakeQueue: () => void,
    private readonly onFailure: () => void,
  ) {
    session.events.once('started', () => this.show());
  }

  /** A command such as `/compact` or `/login` is a step of the cure, and leaves the turn failed. */
  notePrompt(text: string): void {
    if (isCommand(text) && this.session.state.failedTurn) this.monitor.inCommand = true;
    else {
      this.clear();
      this.monitor.inCommand = false;
      this.prompt = text;
      this.promptedAt = performance.now();
      // Claude Code does not report an error again that is the same as the last.
      if (!isCommand(text)) this.verdictBy = Infinity;
    }
  }

  /** `delivering` means that a prompt is on its way, so the screen still shows the turn before. */
  update(view: View, delivering: boolean): void {
    const { activity, steady, workSeen, inCommand, lastTypedAt } = this.monitor;
    const now = performance.now();
    if (this.dialog === 'closing') return this.awaitEndOfTurn();
    if (workSeen > this.workSeen) {
      this.workSeen = workSeen;
      this.noticedAt = now;
      this.verdictBy = Infinity;
      if (activity === 'working' && !inCommand) this.clear();
    }
    if (!steady || delivering) return;
    this.followDialog(view);
    if (activity !== 'idle') return;
    this.verdictBy = Math.min(this.verdictBy, now + VERDICT_MS);
    const message = this.read(view);
    // A typed prompt can fail before any sign of work is drawn. Its only trace is then an error that was not there.
    const answersTyping = lastTypedAt > this.noticedAt && !inCommand && message !== this.shown;
    this.shown = message;
    if (message !== undefined && (now < this.verdictBy || answersTyping)) this.raise(message);
  }

  /** The dialog stays for the user to answer. It is closed once they continue, skip the turn or send another prompt. */
  private followDialog(view: View): void {
    const { activity, rules } = this.monitor;
    const dialog = activity === 'waiting' ? rules?.failureDialog?.(view) : undefined;
    if (!dialog) this.dialog = undefined;
    else if (!this.dialog) {
      this.dialog = 'open';
      this.raise(dialog.message);
    } else if (!this.session.state.failedTurn || this.queue.lengthAhead > 0) {
      this.dialog = 'closing';
      void this.session.terminal?.type(dialog.giveUp);
    }
  }

  /** The work and the error that show as the dialog closes belong to a turn that has been dealt with. */
  private awaitEndOfTurn(): void {
    const { activity, steady, workSeen } = this.monitor;
    this.workSeen = workSeen;
    this.verdictBy = -Infinity;
    if (activity === 'idle' && steady) this.dialog = undefined;
  }

  private read(view: View): string | undefined {
    const shown = this.monitor.rules?.failure?.(view);
    if (view.report === 'error') return view.reportText || (shown ?? '');
    // A key press makes Codex report `idle` in place of an error, which then shows only on the screen.
    return view.report === 'done' ? undefined : shown;
  }

  private raise(message: string): void {
    const { session, monitor } = this;
    const { name = '', plan, state } = session;
    this.noticedAt = performance.now();
    const masked = printable(maskSecrets([message], plan).join(''));
    const failure = explainFailure(masked, { name, agent: plan.agent, compact: monitor.rules?.compactCommand });
    if (failure.cause === state.failedTurn?.cause) return;
    session.update({ failedTurn: failure });
    this.onFailure();
    this.show();
    if (state.failedTurn) return;
    const own = monitor.lastTypedAt > this.promptedAt ? undefined : this.prompt;
    this.keep(own ?? monitor.rules?.lastPrompt?.(monitor.screen.text()) ?? TRY_AGAIN);
  }

  /** For a turn that the agent has finished, and that has failed all the same. `prompt` is what `continue` sends. */
  leaveToUser(failedTurn: FailedTurn, prompt: string): void {
    this.keep(prompt);
    this.session.update({ failedTurn });
    this.show();
  }

  private keep(prompt: string): void {
    try {
      this.queue.keepFailed(prompt);
    } catch (error) {
      this.session.warn(`The failed prompt could not be kept: ${describeError(error)}`);
    }
  }

  /** Puts the failed turn in the inbox, or brings its item up to date. */
  show(): void {
    const { name, state } = this.session;
    if (!state.failedTurn) return;
    const { cause } = state.failedTurn;
    const cure = state.retryAt
      ? `It goes on by itself at ${clockTime(state.retryAt)}. To try sooner, run \`sandmux continue ${name}\`.`
      : state.failedTurn.cure;
    const choices = [
      { key: 'c', label: 'continue: try the turn again' },
      { key: 's', label: 'skip it, and go on with any queued prompts' },
    ];
    const detail = `${cause.replace(/[.\s]*$/, '.')} ${cure}`;
    this.session.ask({ id: ITEM, kind: 'error', detail, context: [cause, '', cure], choices }, (key) =>
      key === 'c' ? this.retry() : this.release(),
    );
  }

  retry(): void {
    if (!this.session.state.failedTurn) throw new SandmuxError(`${this.session.name} has no failed turn to try again`);
    this.queue.add(this.queue.failed() ?? TRY_AGAIN, { ahead: true });
    this.release();
  }

  private release(): void {
    this.verdictBy = -Infinity;
    this.clear();
    this.wakeQueue();
  }

  private clear(): void {
    if (!this.session.state.failedTurn) return;
    this.session.update({ failedTurn: undefined });
    this.session.withdraw(ITEM);
  }
}
