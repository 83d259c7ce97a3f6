import { setTimeout as delay } from 'node:timers/promises';
import { describeError, UsageError } from '../../../base/errors.ts';
import { RunningClock } from '../../../limits/clock.ts';
import { type Limits, raiseLimits, reachedLimits, type Readings, WATCHED_LIMITS } from '../../../limits/limits.ts';
import type { Sandbox } from '../../../runtimes/runtime.ts';
import { NOTHING_SPENT, type Spent } from '../../../usage/spent.ts';
import { totalTokens } from '../../../usage/tokens.ts';
import type { Supervised } from '../../core/feature.ts';
import { announcePause, describePause, type Pause } from './pause-notice.ts';
import { TimeoutWarning } from './timeout-warning.ts';
import { usageReporter } from './usage.ts';

const FASTEST_LOOK_MS = 100;
const SLOWEST_LOOK_MS = 1000;
/** What the sandbox printed just before its pause must pass first, or it would cover the notice. */
const LAST_OUTPUT_MS = 50;

/** Looks at a running sandbox, often while its use is rising and seldom at rest, and pauses it at a limit. */
export class Watch {
  private limits: Limits;
  private readings: Readings = {};
  private spent: Spent;
  /** What it had used when it was woken. */
  private readonly before: { seconds: number; diskMb: number };
  private intervalMs = FASTEST_LOOK_MS;
  private timer?: NodeJS.Timeout;
  private phase: 'running' | 'paused' | 'closed' = 'running';
  private endNotice?: () => void;
  /** Pausing and continuing take a while, and must not overlap. */
  private changes: Promise<unknown> = Promise.resolve();
  private readonly clock = new RunningClock(SLOWEST_LOOK_MS);
  private readonly reportUsage;
  private readonly warning;

  constructor(
    private readonly session: Supervised,
    private readonly sandbox: Sandbox,
  ) {
    this.limits = session.plan.limits;
    const { spent = NOTHING_SPENT, seconds = 0, diskMb = 0 } = session.carried;
    [this.spent, this.before] = [spent, { seconds, diskMb }];
    session.events.on('hibernating', () => this.carryDisk());
    this.reportUsage = usageReporter(session);
    this.warning = new TimeoutWarning(session, (limits) => this.raise(limits));
    session.events.on('spent', (spent) => {
      this.spent = spent;
      if (reachedLimits(this.limits, this.spending()).length > 0) this.look();
    });
    this.clock.start();
    this.look();
  }

  /** Raises limits, and lets the sandbox go on if it is paused. */
  raise(asked: Partial<Limits>): Promise<void> {
    return this.inTurn(async () => {
      if (this.phase !== 'paused' && Object.keys(asked).length === 0) throw notPaused(this.session);
      if (this.phase === 'paused') this.readings = highest(this.readings, this.measure().readings);
      if (this.phase === 'closed') return;
      const limits = raiseLimits(this.limits, this.readings, asked);
      await this.sandbox.setLimits(limits);
      for (const name of WATCHED_LIMITS) {
        const amount = limits[name];
        if (amount !== null && amount !== this.limits[name]) (this.session.carried.raised ??= {})[name] = amount;
      }
      this.limits = limits;
      this.session.update({ limits });
      this.session.events.emit('decided');
      if (this.phase === 'paused') await this.resume();
    });
  }

  close(): void {
    this.phase = 'closed';
    this.session.carried.seconds = this.seconds();
    clearTimeout(this.timer);
    this.endNotice?.();
  }

  private readonly look = (): void => {
    if (this.phase !== 'running') return;
    clearTimeout(this.timer);
    const before = this.readings;
    const { limits } = this;
    const { readings, isWriting } = this.measure();
    this.readings = readings;
    this.session.carried.seconds = readings.timeoutSeconds;
    const reached = reachedLimits(limits, readings);
    this.reportUsage(readings, reached.length > 0);
    if (reached.length > 0) return this.halt({ reached, limits, readings });

    this.warning.update(limits, readings);
    const busy = isWriting || isRising(before, readings);
    this.intervalMs = busy ? FASTEST_LOOK_MS : Math.min(this.intervalMs * 1.25, SLOWEST_LOOK_MS);
    const timeLeftMs = ((limits.timeoutSeconds ?? Infinity) - (readings.timeoutSeconds ?? 0)) * 1000;
    this.timer = setTimeout(this.look, Math.min(this.intervalMs, timeLeftMs + 1)).unref();
  };

  private measure(): { readings: Readings; isWriting: boolean } {
    const { diskMb, memoryMb, processes, isWriting } = this.sandbox.usage(this.limits, this.look);
    const readings = {
      ...{ memoryMb, maxProcesses: processes, timeoutSeconds: this.seconds(), ...this.spending() },
      diskMb: diskMb === undefined ? undefined : diskMb + this.before.diskMb,
    };
    return { readings, isWriting };
  }

  private seconds(): number | undefined {
    return this.limits.timeoutSeconds === null ? undefined : this.before.seconds + this.clock.seconds();
  }

  /** The files of the RAM disks come back at a wake, and are then counted again. */
  private carryDisk(): void {
    if (this.limits.diskMb === null) return;
    const inRam = this.sandbox.contents()?.ramDisks.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0;
    this.session.carried.diskMb = Math.max(0, (this.measure().readings.diskMb ?? 0) - inRam / 2 ** 20);
  }

  private spending(): Readings {
    const { limits, spent } = this;
    return {
      maxTokens: limits.maxTokens === null ? undefined : totalTokens(spent),
      maxCostUsd: limits.maxCostUsd === null ? undefined : spent.costUsd,
    };
  }

  private halt(pause: Pause): void {
    const { session } = this;
    this.phase = 'paused';
    this.clock.stop();
    this.warning.withdraw();
    const outcome = { exitCode: pause.reached.includes('timeoutSeconds') ? 124 : 125, error: describePause(pause) };
    // With no terminal and no inbox, no one could let it go on.
    if (!session.terminal) return session.end(outcome);
    session.events.emit('pausing');
    this.inTurn(async () => {
      await this.sandbox.pause();
      await delay(LAST_OUTPUT_MS);
      if (this.phase === 'closed') return;
      session.setPaused(true);
      const stop = (): void => session.end(session.name === undefined ? outcome : undefined);
      this.endNotice = announcePause(session, pause, { resume: () => this.raise({}), stop });
    }).catch((error: unknown) => {
      session.end({ ...outcome, error: `${outcome.error}, and it could not be paused: ${describeError(error)}` });
    });
  }

  private async resume(): Promise<void> {
    this.endNotice?.();
    this.endNotice = undefined;
    await this.sandbox.resume();
    this.session.setPaused(false);
    this.phase = 'running';
    this.clock.start();
    this.reportUsage(this.readings, true);
    this.intervalMs = FASTEST_LOOK_MS;
    this.look();
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.changes.then(change);
    this.changes = done.catch(() => undefined);
    return done;
  }
}

function isRising(before: Readings, now: Readings): boolean {
  const rise = (name: keyof Readings): number => (now[name] ?? 0) - (before[name] ?? 0);
  return rise('maxProcesses') > 0 || rise('diskMb') >= 1 || rise('memoryMb') >= 8;
}

/** Use may have grown before the pause took hold. Where it fell, the limit that caused the pause must still be raised. */
function highest(first: Readings, second: Readings): Readings {
  return Object.fromEntries(
    WATCHED_LIMITS.map((name) => [name, (second[name] ?? 0) > (first[name] ?? 0) ? second[name] : first[name]]),
  );
}

function notPaused({ name }: Supervised): UsageError {
  return new UsageError(
    `${name} is not paused`,
    'To raise a limit ahead of time, give --disk, --memory, --max-processes, --timeout, --max-tokens or --max-cost.',
  );
}
