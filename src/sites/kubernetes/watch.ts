import { setTimeout as delay } from 'node:timers/promises';
import type { Report } from '../snapshot.ts';
import type { Change, Kubectl } from './kubectl.ts';
import { ANNOTATIONS, holdOn, type Job, selectorOf, sessionOf } from './objects.ts';
import { SessionJob } from './session-job.ts';
import { snapshotOn } from './view.ts';

/** So that a server which ends each watch at once is not asked without a pause. */
const LEAST_ROUND_MS = 1000;
/** A quota counts a pod for a moment after its end. */
const ROOM_MS = 1000;

interface Seen {
  job: Job;
  hadPod: boolean;
}

/** One watch on all the Jobs that this machine has in the namespace. */
export class JobWatch {
  onReport: (report: Report) => void = () => undefined;
  private readonly seen = new Map<string, Seen>();

  constructor(private readonly kubectl: Kubectl) {}

  jobOf(id: string): Job | undefined {
    return this.seen.get(id)?.job;
  }

  /** Resolves when the signal is aborted, and rejects when contact is lost. */
  async run(signal: AbortSignal): Promise<void> {
    const labelSelector = selectorOf(this.kubectl.env);
    while (!signal.aborted) {
      const round = delay(LEAST_ROUND_MS, undefined, { ref: false });
      const { items, version } = await this.kubectl.list('jobs', { labelSelector });
      if (signal.aborted) return;
      this.seen.clear();
      for (const job of items) this.seen.set(sessionOf(job), { job, hadPod: !job.spec.suspend });
      this.reportAll();
      await this.kubectl.watch('jobs', { labelSelector, resourceVersion: version }, signal, (change) =>
        this.take(change),
      );
      await round;
    }
  }

  private reportAll(): void {
    const snapshots = [...this.seen.values()].flatMap(({ job, hadPod }) => snapshotOn(job, hadPod) ?? []);
    this.onReport({ snapshots, complete: true });
  }

  private take({ type, object: job }: Change<Job>): void {
    const id = sessionOf(job);
    const before = this.seen.get(id);
    const isGone = type === 'DELETED' || job.metadata.deletionTimestamp !== undefined;
    if (isGone) this.seen.delete(id);
    if (isGone && job.metadata.annotations?.[ANNOTATIONS.replaced]) return;
    const hadPod = !job.spec.suspend && (before?.hadPod === true || Boolean(job.status?.ready));
    if (!isGone) this.seen.set(id, { job, hadPod });
    const snapshot = isGone ? undefined : snapshotOn(job, hadPod);
    // A Job that has nothing to say yet must not overrule what its pod has told the link directly.
    if (snapshot || isGone) this.onReport({ snapshots: snapshot ? [snapshot] : [], gone: snapshot ? [] : [id] });
    if (podsOf(before?.job) > (isGone ? 0 : podsOf(job))) setTimeout(() => this.callNext(), ROOM_MS).unref();
  }

  /** Over a quota a Job tries again at pauses of up to a minute, and at once when it is changed. */
  private callNext(): void {
    const waiting = [...this.seen.values()].flatMap(({ job }) => {
      const hold = holdOn(job);
      return hold?.why === 'queued' && !hold.hasPod && !job.status?.active ? [{ id: sessionOf(job), ...hold }] : [];
    });
    const [first] = waiting.sort((a, b) => a.since.localeCompare(b.since));
    if (first) new SessionJob(this.kubectl, first.id).change({ calledAt: Date.now() }).catch(() => undefined);
  }
}

function podsOf(job: Job | undefined): number {
  return (job?.status?.active ?? 0) + (job?.status?.terminating ?? 0);
}
