import { describeError } from '../../../base/errors.ts';
import { SharedLimit } from '../../../usage/shared-limit.ts';
import type { ModelAnswer, Supervised } from '../../core/feature.ts';
import { isLimitFailure } from './failure-advice.ts';

/** Another session may lift the limit, and a timer stands still while the machine sleeps. */
const LOOK_EVERY_MS = 2000;
const LOOK_IN_LINE_MS = 250;
/** From the end of an agent's countdown until it is seen at work. */
const AGENT_START_MS = 5000;
/** After that many returns in a row that were refused, the failed turn is left to the user. */
const MAX_TRIES = 5;

interface Actions {
  retryTurn(): void;
  wakeQueue(): void;
  /** The state's `retryAt` has changed. */
  showTime(): void;
}

/**
 * Waits out a provider's limit, and then goes on with the failed turn or the queue. An agent that is still at work, or
 * says that it will go on, is waiting by itself, so nothing is typed to it.
 */
export class ProviderWait {
  private credential: string | undefined;
  /** The time that the provider gave to this session. It lasts until the turn is over. */
  private toldUntil: number | undefined;
  private answeredSince = false;
  private tries = 0;
  /** `holding` means that a queued prompt waits. `returning` that this session may go, and `sent` that it awaits an answer. */
  private phase: 'free' | 'holding' | 'returning' | 'sent' = 'free';
  private isAsking = false;
  private hasStopped = false;
  /** Until then, going on is left to the agent. */
  private leftToAgent = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly session: Supervised,
    private readonly actions: Actions,
  ) {
    this.credential = session.state.provider?.credential;
    this.toldUntil = session.state.provider?.limitedUntil;
    session.events.on('answered', (answer) => answer.agent === session.plan.agent && this.noteAnswer(answer));
    session.events.on('prompted', () => {
      // The turn that met the limit was skipped, and a failure of this one has another cause.
      if (this.phase === 'free' && (this.toldUntil ?? Infinity) <= Date.now()) this.forgetLimit();
      if (this.phase === 'returning') this.phase = 'sent';
    });
    // A turn may end without a request.
    session.events.on(
      'status',
      (_status, previous) => previous === 'working' && this.phase === 'sent' && this.letNextGo(),
    );
  }

  /** Whether the next queued prompt has to wait. If so, the queue is woken when it may go. */
  holdsQueue(): boolean {
    if (this.phase === 'returning' || this.phase === 'sent') return false;
    if (this.phase === 'free' && Math.max(this.toldUntil ?? 0, this.shared?.freeAt ?? 0) <= Date.now()) return false;
    this.phase = 'holding';
    this.update();
    return true;
  }

  /** Lets a held prompt go now. If its turn gets through, the limit is over for all. Returns whether one was held. */
  tryNow(): boolean {
    if (this.phase !== 'holding') return false;
    this.toldUntil ??= this.shared?.until;
    this.answeredSince = false;
    this.phase = 'returning';
    this.actions.wakeQueue();
    return true;
  }

  /** Called for each view of the screen. */
  see(agentGoesOn: boolean): void {
    this.leftToAgent = agentGoesOn ? Infinity : Math.min(this.leftToAgent, Date.now() + AGENT_START_MS);
    this.update();
  }

  update(): void {
    if (this.hasStopped) return;
    const { failedTurn, status } = this.session.state;
    if (this.answeredSince && (failedTurn ? !isLimitFailure(failedTurn) : status === 'idle')) this.forgetLimit();
    if (this.phase === 'holding' && (failedTurn || status === 'working')) this.phase = 'free';
    const now = Date.now();
    const hasWork = failedTurn ? this.toldUntil !== undefined && this.tries < MAX_TRIES : this.phase === 'holding';
    const agentWaits = !failedTurn && status === 'working' && !this.answeredSince && (this.toldUntil ?? 0) > now;
    clearTimeout(this.timer);
    if (!hasWork && !agentWaits) return this.publish(undefined);

    const dueAt = Math.max(this.toldUntil ?? 0, hasWork ? (this.shared?.until ?? 0) : 0);
    this.publish(
      dueAt > now ? new Date(dueAt).toISOString() : (this.session.state.retryAt ?? new Date().toISOString()),
    );
    const waitMs = dueAt > now ? Math.min(dueAt - now + 1, LOOK_EVERY_MS) : LOOK_IN_LINE_MS;
    this.timer = setTimeout(() => this.update(), waitMs).unref();
    if (dueAt <= now && this.canGoOn()) void this.askForTurn();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.hasStopped = true;
  }

  private get shared(): SharedLimit | undefined {
    return this.credential === undefined ? undefined : new SharedLimit(this.session.env, this.credential);
  }

  private canGoOn(): boolean {
    const { failedTurn, status } = this.session.state;
    return !this.hasStopped && this.leftToAgent <= Date.now() && status === (failedTurn ? 'waiting' : 'idle');
  }

  private async askForTurn(): Promise<void> {
    if (this.isAsking) return;
    this.isAsking = true;
    // Without the file there is no order to keep.
    const isOurs = (await this.orWarn(this.shared?.takeTurn())) ?? true;
    this.isAsking = false;
    if (!isOurs) return;
    const { failedTurn, retryAt } = this.session.state;
    // The agent or the user may have gone on meanwhile.
    if (!retryAt || !this.canGoOn()) return void this.orWarn(this.shared?.endTurn());
    this.phase = 'returning';
    if (failedTurn) this.tries++;
    if (failedTurn) this.actions.retryTurn();
    else this.actions.wakeQueue();
    this.update();
  }

  private noteAnswer({ credential, isRefusal, retryAt }: ModelAnswer): void {
    if (this.phase === 'sent') this.letNextGo();
    this.toldUntil = retryAt ?? (credential === this.credential ? this.toldUntil : undefined);
    this.credential = credential;
    this.answeredSince = retryAt === undefined;
    if (!isRefusal) this.tries = 0;
    this.remember();
    this.update();
  }

  private letNextGo(): void {
    this.phase = 'free';
    void this.orWarn(this.shared?.endTurn());
  }

  /** Only the turn's end shows that the limit is over, because a call to another model may pass during it. */
  private forgetLimit(): void {
    if (this.toldUntil === undefined) return;
    if (!this.session.state.failedTurn) void this.orWarn(this.shared?.lift(this.toldUntil));
    this.toldUntil = undefined;
    this.remember();
  }

  private remember(): void {
    const { credential, toldUntil: limitedUntil, session } = this;
    const { provider } = session.state;
    if (credential === undefined || (provider?.credential === credential && provider.limitedUntil === limitedUntil))
      return;
    session.update({ provider: { credential, limitedUntil } });
  }

  private publish(retryAt: string | undefined): void {
    if (retryAt === this.session.state.retryAt) return;
    this.session.update({ retryAt });
    this.actions.showTime();
  }

  private async orWarn(change: Promise<boolean> | undefined): Promise<boolean | undefined> {
    try {
      return await change;
    } catch (error) {
      this.session.warn(`Sessions that share this key cannot wait together: ${describeError(error)}`);
      return undefined;
    }
  }
}
