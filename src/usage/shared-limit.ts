import { join } from 'node:path';
import { number, object } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { withLock } from '../base/lock.ts';
import { stateDir } from '../base/paths.ts';
import { type Content, StoredFormat } from '../base/stored.ts';

/** `until` is the provider's time. Before `takenUntil`, one session is coming back and the others wait for it. */
const format = new StoredFormat(() => object({ until: number(), takenUntil: number() }));
type Times = Content<typeof format>;

/** How long the others wait for a session that has gone ahead and got no answer. It may have been killed. */
const TURN_MS = 20_000;
const GAP_MS = 1000;

/** A provider's limit on one key or sign-in, in a file that all sessions which use it read. Times are by `Date.now()`. */
export class SharedLimit {
  private readonly file: string;

  constructor(env: Env, credential: string) {
    this.file = join(stateDir(env), 'provider-limits', `${credential}.json`);
  }

  /** The earliest time at which a session may send a prompt. */
  get freeAt(): number {
    const { until, takenUntil } = this.read();
    return Math.max(until, takenUntil);
  }

  get until(): number {
    return this.read().until;
  }

  impose(until: number): Promise<boolean> {
    return this.change((times) => ({ ...times, until: Math.max(times.until, until) }));
  }

  /** Takes back a limit that has ended early, unless another session has since been told of a later one. */
  lift(until: number): Promise<boolean> {
    return this.change((times) => times.until <= until + GAP_MS && { ...times, until: 0 });
  }

  /** Resolves with whether this session is the next to come back. */
  takeTurn(): Promise<boolean> {
    return this.change((times) => this.freeAt <= Date.now() && { ...times, takenUntil: Date.now() + TURN_MS });
  }

  endTurn(): Promise<boolean> {
    return this.change((times) => ({ ...times, takenUntil: Date.now() + GAP_MS }));
  }

  private read(): Times {
    return format.read(this.file, () => undefined) ?? { until: 0, takenUntil: 0 };
  }

  private change(next: (times: Times) => Times | false): Promise<boolean> {
    return withLock(this.file, () => {
      const times = next(this.read());
      if (times) format.update(this.file, times);
      return times !== false;
    });
  }
}
