import { lastRows, type View } from '../../../agents/status-rules.ts';
import { describeError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import { maskSecrets } from '../../../home/mask.ts';
import type { Supervised } from '../../core/feature.ts';
import { CalledOffError } from '../../core/lifecycle.ts';
import { isCommand } from './keys.ts';
import type { Monitor } from './monitor.ts';
import type { PromptQueue, QueuedPrompt } from './prompt-queue.ts';
import { leaveTaskQueue } from './task-queue.ts';
import type { Typist } from './typist.ts';

/** The screen lags behind the keys, so an input box that looks empty is trusted only this long after one. */
export const HANDS_OFF_MS = 700;
/** How long a prompt is held up by an idle agent, with no key pressed, before the inbox says so. */
const STUCK_MS = 8000;
const COUNTING_MS = 50;
const STUCK_ITEM = 'queued-prompt';
/** The kernel cuts a longer line short for a program that lets it do the line editing. */
const LONG_LINE = /^.{4095}/m;

/** Takes prompts from the queue, one for each time that the agent is idle with nothing typed. */
export class Delivery {
  /** From the paste until the turn has begun. The session counts as working meanwhile. */
  busy = false;
  /** Whether the queue may hold anything. It saves a look at the disk for each redraw. */
  private pending = true;
  private boxSeen = false;
  private insisted = false;
  private isPausing = false;
  private stuckSince?: number;
  private entered?: QueuedPrompt;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly session: Supervised,
    private readonly monitor: Monitor,
    private readonly queue: PromptQueue,
    private readonly typist: Typist,
    private readonly onPrompt: (text: string) => void,
    private readonly mustWait: () => boolean,
  ) {
    session.handle('queued', () => this.wake());
    session.events.on('pausing', () => (this.isPausing = true));
    session.events.on('status', (status) => status === 'paused' && (this.isPausing = false));
    session.events.on('status', (status) => ['idle', 'waiting'].includes(status) && setImmediate(() => this.wake()));
  }

  update(view: View): void {
    this.boxSeen ||= this.monitor.rules?.inputBox?.(view) !== undefined;
    if (this.busy || this.isPausing || !this.pending || !this.monitor.steady || this.session.endedBy) return;
    const prompt = this.next();
    if (!prompt) {
      // A dialog over a failed turn closes with no change of status to wake the queue.
      this.pending = this.session.state.failedTurn !== undefined && this.monitor.activity !== 'idle';
      return this.unstick();
    }
    // The last turn's cost may yet pause the session, and a prompt must not be caught half typed.
    if (this.session.state.counting) return this.lookAgainIn(COUNTING_MS);
    // What the user put ahead is meant to be tried now, and a command such as `/model` may be the way round a limit.
    if (!prompt.ahead && !isCommand(prompt.text ?? '') && this.mustWait()) return this.unstick();
    const sinceKey = performance.now() - this.monitor.lastKeyAt;
    if (sinceKey < HANDS_OFF_MS) return this.lookAgainIn(HANDS_OFF_MS - sinceKey);
    const obstacle = this.insisted ? undefined : this.obstacle(view);
    if (obstacle) this.reportWhenStuck(obstacle, view);
    else void this.deliver(prompt, view);
  }

  /** A command that exits right after Enter, as on `/exit`, has taken that prompt. */
  finish(): void {
    if (this.entered && !this.session.endedBy) this.queue.remove(this.entered);
  }

  private next(): QueuedPrompt | undefined {
    const { status, failedTurn } = this.session.state;
    if (status === 'idle') return this.queue.first();
    const first =
      status === 'waiting' && failedTurn && this.monitor.activity === 'idle' ? this.queue.first() : undefined;
    return first?.ahead ? first : undefined;
  }

  private obstacle(view: View): string | undefined {
    const { rules, lineLength } = this.monitor;
    const box = rules?.inputBox?.(view);
    if (box === 'filled' || (!box && !this.boxSeen && lineLength > 0)) return 'there is unsent text in its input';
    // Under an agent's name there may be a plain script, which has neither a box nor bracketed paste.
    if (!box && rules?.inputBox && (this.boxSeen || view.bracketedPaste)) return 'its input box is not on the screen';
    return undefined;
  }

  private async deliver(prompt: QueuedPrompt, view: View): Promise<void> {
    const { session, queue } = this;
    const { text } = prompt;
    this.unstick();
    this.busy = true;
    try {
      if (text !== undefined) {
        session.events.emit('prompted');
        this.onPrompt(text);
        session.setActivity('working');
      }
      if (!view.bracketedPaste && LONG_LINE.test(text ?? '')) {
        session.warn('A prompt had a line of over 4095 bytes. A program without line editing of its own gets less.');
      }
      const knownBox = this.monitor.rules?.inputBox?.(view) !== undefined;
      const beforeEnter = (): void => {
        if (session.endedBy) throw new CalledOffError();
        leaveTaskQueue(session);
        queue.markSent((this.entered = prompt));
      };
      if (text !== undefined && (await this.typist.submit(text, { knownBox, beforeEnter }))) queue.remove(prompt);
      else
        session.warn(`A prompt may not have arrived, and is not sent again. It is kept in ${queue.setAside(prompt)}`);
      leaveTaskQueue(session);
    } catch (error) {
      // An agent that is being ended would take the prompt and never work on it. It stays queued.
      if (error instanceof CalledOffError) return;
      // `busy` stays set: with a queue that cannot be changed, going on would repeat the prompt.
      return session.warn(`Prompts cannot be delivered until a restart: ${describeError(error)}`);
    }
    this.entered = undefined;
    this.busy = false;
    this.wake();
  }

  private reportWhenStuck(obstacle: string, view: View): void {
    const now = performance.now();
    this.stuckSince ??= now;
    const remaining = Math.max(this.stuckSince, this.monitor.lastKeyAt) + STUCK_MS - now;
    if (remaining > 0) return this.lookAgainIn(remaining);
    if (this.session.state.inbox.some(({ id }) => id === STUCK_ITEM)) return;
    const detail = `A queued prompt is held back: ${obstacle}`;
    const context = maskSecrets(lastRows(view.rows, 12), this.session.plan).map(printable);
    const choices = [{ key: 'y', label: 'Type it anyway' }];
    this.session.ask({ id: STUCK_ITEM, kind: 'question', detail, context, choices }, () => {
      this.insisted = true;
      this.wake();
    });
  }

  private unstick(): void {
    this.stuckSince = undefined;
    this.insisted = false;
    this.session.withdraw(STUCK_ITEM);
  }

  private lookAgainIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.wake(), ms + 1).unref();
  }

  wake(): void {
    this.pending = true;
    void this.monitor.look();
  }
}
