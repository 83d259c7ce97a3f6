import { setTimeout as delay } from 'node:timers/promises';
import { SandmuxError } from '../../base/errors.ts';
import type { Kubectl } from './kubectl.ts';
import type { Job, Pod } from './objects.ts';
import { faultOf, type Obstacle, obstacleIn } from './obstacles.ts';
import type { SessionJob } from './session-job.ts';

/** A pod that starts at once is seen by the watch alone. Each look at a slower one costs two or three requests. */
const LOOK_MS = { first: 1500, longest: 5000 };

export class NoPodError extends SandmuxError {
  constructor(
    site: string,
    readonly obstacle: Obstacle,
    readonly hasPod: boolean,
  ) {
    super(`${site} cannot start the session's pod: ${obstacle.text}`, obstacle.cure);
  }
}

export interface Waiter {
  /** Gets the Job at each look, to set it going again or to throw. Resolves with whether it has changed the Job. */
  tend(job: Job | undefined): Promise<boolean>;
  onProgress?(text: string): void;
  signal?: AbortSignal;
  /** The only container that has to run. */
  container?: string;
  /** Called for each container, as soon as it is known to have started. */
  onStarted?(container: string, pod: string): void;
}

/** Resolves with the name of the session's pod once all its containers run. */
export async function awaitPod(session: SessionJob, waiter: Waiter): Promise<string> {
  const { tend, onProgress, signal, container, onStarted } = waiter;
  const { kubectl } = session;
  const done = new AbortController();
  let pod: Pod | undefined;
  let heard: string | undefined;

  const follow = (): Promise<string> =>
    new Promise((resolve, reject) => {
      const onChange = ({ type, object }: { type: string; object: Pod }): void => {
        const isOld =
          pod?.metadata.uid !== object.metadata.uid && ['Failed', 'Succeeded'].includes(object.status.phase);
        if (isOld || type === 'DELETED' || object.metadata.deletionTimestamp) {
          if (pod?.metadata.uid === object.metadata.uid) pod = undefined;
          return;
        }
        pod = object;
        const { name: podName, uid } = pod.metadata;
        const fault = faultOf(pod, kubectl.site);
        const needed = pod.status.containerStatuses?.filter(({ name }) => name === (container ?? name)) ?? [];
        const awaited = new Set(needed.filter(({ state }) => !state.running).map(({ name }) => name));
        if (needed.length > 0 && awaited.size === 0) resolve(podName);
        else if (fault) reject(new NoPodError(kubectl.site, fault, true));
        else if (needed.length > 0 && heard !== uid) {
          heard = uid;
          followStarts(kubectl, object, done.signal, (name) => {
            if (pod?.metadata.uid !== uid || !awaited.delete(name)) return;
            onStarted?.(name, podName);
            if (awaited.size === 0) resolve(podName);
          });
        }
      };
      const again = (): unknown => done.signal.aborted || resolve(delay(LOOK_MS.first).then(follow));
      kubectl.watch('pods', { labelSelector: session.selector }, done.signal, onChange).then(again, reject);
    });

  const look = async (): Promise<Obstacle | undefined> => {
    const { job, claim } = await session.read();
    if (done.signal.aborted || (await tend(job)) || !job) return undefined;
    const seen = pod;
    const names = [session.name, ...(seen ? [seen.metadata.name] : [])];
    const lists = names.map((name) => kubectl.list('events', { fieldSelector: `involvedObject.name=${name}` }));
    const events = (await Promise.all(lists)).flatMap(({ items }) => items);
    return seen === pod ? obstacleIn({ job, claim, pod, events }, kubectl.site) : undefined;
  };

  const examine = async (): Promise<never> => {
    let [shown, patienceMs, since] = ['', -1, 0];
    for (let pauseMs = LOOK_MS.first; ; pauseMs = Math.min(pauseMs * 1.2, LOOK_MS.longest)) {
      await delay(pauseMs, undefined, { signal: done.signal });
      signal?.throwIfAborted();
      const obstacle = await look();
      if (!obstacle || done.signal.aborted) continue;
      if (obstacle.patienceMs !== patienceMs) [patienceMs, since] = [obstacle.patienceMs, performance.now()];
      if (performance.now() - since >= patienceMs) throw new NoPodError(kubectl.site, obstacle, pod !== undefined);
      // The reason for a place in the queue is about to be shown anyway.
      if (obstacle.text !== shown && (pod || !obstacle.queues)) onProgress?.((shown = obstacle.text));
    }
  };

  return Promise.race([follow(), examine()]).finally(() => done.abort());
}

/** The kubelet brings a pod's status up to date once a second, and tells of a start at once. An event may get lost. */
function followStarts(kubectl: Kubectl, pod: Pod, signal: AbortSignal, listener: (container: string) => void): void {
  const fieldSelector = `involvedObject.uid=${pod.metadata.uid},reason=Started`;
  kubectl
    .watch('events', { fieldSelector }, signal, ({ object }) =>
      listener(/\{(.*)\}/.exec(object.involvedObject.fieldPath ?? '')?.[1] ?? ''),
    )
    .catch(() => undefined);
}
