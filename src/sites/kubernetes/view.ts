import type { Snapshot } from '../snapshot.ts';
import { holdOn, type Job, publishedOn, sessionOf } from './objects.ts';

type State = Snapshot['state'];

/** What only a running supervisor has. */
const AT_REST: Partial<State> = {
  ...{ ports: [], inbox: [], launched: undefined, waking: undefined, hibernated: undefined, interrupted: undefined },
  ...{ progress: undefined, counting: undefined, checkpointing: undefined, retryAt: undefined },
};

/**
 * A session as its Job shows it: what its pod has last published, corrected for what has happened to the pod since. A
 * correction has no time, since the laptop's clock is not the pod's. `hadPod` says that a pod has been ready, so that one
 * which is not ready now is lost, rather than new.
 */
export function snapshotOn(job: Job, hadPod: boolean): Snapshot | undefined {
  const id = sessionOf(job);
  const [published, hold] = [publishedOn(job), holdOn(job)];
  const known = published?.snapshot?.state ? { ...published.snapshot, id } : undefined;
  const { active, ready } = job.status ?? {};
  const corrected = (since: string, change: Partial<State> & Pick<State, 'status'>): Snapshot => ({
    ...{ ...known, id, parked: undefined },
    state: { exitCode: null, warnings: [], ...known?.state, ...AT_REST, since, ...change } as State,
  });

  if (hold?.why === 'failed') return corrected(hold.since, { status: 'failed', error: hold.error, cure: hold.cure });
  if (hold?.why === 'queued') {
    const hasRoom = job.spec.suspend || ready || (active && !hold.hasPod);
    const cleared = { exitCode: null, error: undefined, cure: undefined };
    // The link starts a session that was interrupted.
    if (hasRoom) return corrected(hold.since, { ...cleared, status: 'stopped', interrupted: true });
    return corrected(hold.since, { ...cleared, status: 'starting', queued: true, progress: hold.reason });
  }
  const hasEnded = known?.state.status === 'stopped' || known?.state.status === 'failed';
  const isAwake = known !== undefined && !hasEnded && !known.state.hibernated;
  if (hold?.why === 'stopped' && !(hasEnded && !known.state.interrupted)) {
    const stopped = corrected(hold.since, { status: 'stopped' });
    // The pod may have told the link more than it has yet published.
    return isAwake ? { ...stopped, at: published?.at } : stopped;
  }
  if (isAwake && !ready && (hadPod || job.spec.suspend)) {
    const progress = job.spec.suspend
      ? 'its Job has been suspended'
      : 'its pod is lost, and the cluster has not replaced it yet';
    return corrected(known.state.since, { status: 'starting', progress });
  }
  return known && { ...known, at: published?.at };
}
