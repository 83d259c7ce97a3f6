import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { reportOn, type Snapshot } from '../snapshot.ts';
import type { JobChange } from './objects.ts';
import { changeOwnJob } from './own-job.ts';

/** Measurements change all the time, and each patch is a write to the cluster's store. */
const MEASUREMENTS_EVERY_MS = 30_000;
/** A start, or the end of a turn, changes the state several times in a row. */
const LEAST_PAUSE_MS = 250;
const RETRY_MS = { first: 250, longest: 10_000 };
/** All annotations of an object together may have 256 KiB. */
const MAX_BYTES = 128 * 1024;

/** In a pod: keeps the annotation of its Job at the session's latest snapshot. */
export class Publisher {
  private last = { news: '', all: '', at: -Infinity };
  private lastInLine: Promise<unknown> = Promise.resolve();
  private isWaiting = false;
  private timer?: NodeJS.Timeout;
  private retryMs = RETRY_MS.first;

  constructor(
    private readonly env: Env,
    private readonly id: string,
  ) {}

  /** Publishes soon if there is something new, and keeps trying. */
  update(): void {
    if (this.isWaiting) return;
    this.isWaiting = true;
    this.inTurn(() => this.publishNews()).catch((error: Error) => {
      console.error(error.message);
      this.updateIn((this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.longest)));
    });
  }

  /** For the end of the pod: a hibernated session can then wake only by a new launch. */
  publishLast(change: JobChange): Promise<void> {
    return this.inTurn(() => {
      const { at, snapshots } = reportOn(this.env, [this.id]);
      const [snapshot] = snapshots.map((one) => (one.state.hibernated ? { ...one, parked: true } : one));
      return this.publish(at, snapshot, change);
    });
  }

  private async publishNews(): Promise<void> {
    await delay(Math.max(0, this.last.at + LEAST_PAUSE_MS - performance.now()));
    this.isWaiting = false;
    const { at, snapshots } = reportOn(this.env, [this.id]);
    const [snapshot] = snapshots;
    const { news, all } = digestsOf(snapshot);
    const dueInMs = this.last.at + MEASUREMENTS_EVERY_MS - performance.now();
    if (all === this.last.all) return;
    if (news === this.last.news && dueInMs > 0) return this.updateIn(dueInMs);
    await this.publish(at, snapshot, {});
  }

  private async publish(at: number, snapshot: Snapshot | undefined, change: JobChange): Promise<void> {
    await changeOwnJob(this.env, this.id, { ...change, published: { at, snapshot: snapshot && fitted(snapshot) } });
    this.last = { ...digestsOf(snapshot), at: performance.now() };
    this.retryMs = RETRY_MS.first;
  }

  private updateIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.update(), ms);
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const result = this.lastInLine.then(work);
    this.lastInLine = result.catch(() => undefined);
    return result;
  }
}

function digestsOf(snapshot: Snapshot | undefined): { news: string; all: string } {
  const news = snapshot && { ...snapshot, state: { ...snapshot.state, usage: undefined } };
  return { news: JSON.stringify(news ?? null), all: JSON.stringify(snapshot ?? null) };
}

/** What is left out still comes with the answer to each call. */
function fitted(snapshot: Snapshot): Snapshot {
  const bare = { ...snapshot, usageRows: undefined, screen: undefined };
  const fits = (one: Snapshot): boolean => Buffer.byteLength(JSON.stringify(one)) <= MAX_BYTES;
  return [snapshot, { ...snapshot, usageRows: undefined }].find(fits) ?? bare;
}
