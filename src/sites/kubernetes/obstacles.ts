// Why a session has no running pod, in the cluster's own words.
import { printable } from '../../base/text.ts';
import type { Claim, ClusterEvent, Item, Job, Pod } from './objects.ts';

export interface Obstacle {
  text: string;
  cure?: string;
  /** How long it may last before the start gives up or, if it `queues`, leaves the rest to the link. */
  patienceMs: number;
  queues?: boolean;
}

/** A quota counts a pod for a moment after its end. */
const QUOTA_MS = 2000;
/** Time for a provisioner or the scheduler to settle what only looks like a fault. */
const SETTLE_MS = 8000;
/** Time to pull the image, or to attach a disk. */
const SLOW_MS = 600_000;

const NO_IMAGE = /^(ErrImage|ImagePullBackOff|InvalidImageName|ImageInspectError)/;
const CANNOT_RUN = /^(CreateContainer(Config)?Error|RunContainerError|CrashLoopBackOff)$/;

/** What the pod itself shows, and waiting will not mend. */
export function faultOf({ status }: Pod, site: string): Obstacle | undefined {
  const seeSetup = `\`sandmux site setup ${site}\` says how to get the official image there.`;
  const checkImage = `Check \`sites.${site}.image\`, and the pull secret if the registry is private.`;
  for (const { name, state, lastState } of [
    ...(status.initContainerStatuses ?? []),
    ...(status.containerStatuses ?? []),
  ]) {
    const { reason = '', message = reason } = state.waiting ?? {};
    if (NO_IMAGE.test(reason)) return fault(`the image cannot be pulled: ${message}`, `${checkImage}\n${seeSetup}`);
    const end = state.terminated ?? (state.waiting && lastState?.terminated);
    if (end?.exitCode) {
      const words = end.message ?? `${end.reason}, status ${end.exitCode}`;
      return fault(`the container "${name}" has failed: ${words}`, `It must run this version's image. ${seeSetup}`);
    }
    if (CANNOT_RUN.test(reason)) return fault(`the container "${name}" cannot start: ${message}`, seeSetup);
  }
  return status.phase === 'Failed'
    ? fault(`the pod has failed: ${status.message ?? 'no reason was given'}`)
    : undefined;
}

interface Sight {
  job: Job;
  claim?: Claim;
  pod?: Pod;
  events: ClusterEvent[];
}

export function obstacleIn({ job, claim, pod, events }: Sight, site: string): Obstacle {
  if (!pod)
    return refusalOf(
      latest(events, job, ({ reason }) => /^(Failed|Successful)Create$/.test(reason)),
      site,
    );
  const unscheduled = pod.status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (claim && claim.status?.phase !== 'Bound') {
    const event = latest(events, claim, ({ reason }) => reason !== 'WaitForFirstConsumer');
    const cure = `Name a class that works with \`sandmux config set sites.${site}.storage_class NAME\`.`;
    const text = oneLine(`the volume claim is not bound: ${event?.message}`);
    if (event && event.reason !== 'WaitForPodScheduled')
      return { text, cure, patienceMs: /Failed/.test(event.reason) ? SETTLE_MS : SLOW_MS };
  }
  if (unscheduled) {
    const text = oneLine(`no node takes the pod: ${unscheduled.message ?? unscheduled.reason}`);
    return { text, cure: 'Lower `memory` or `cpus`, or stop another session.', patienceMs: SETTLE_MS, queues: true };
  }
  // The pod has a node by now, so what the scheduler said before is over.
  const event = latest(events, pod, ({ reason }) => /^(Failed(?!Scheduling)|Pulling)/.test(reason));
  return { text: oneLine(event?.message ?? 'starting the pod'), patienceMs: SLOW_MS };
}

function refusalOf(event: ClusterEvent | undefined, site: string): Obstacle {
  const message = event?.reason === 'FailedCreate' ? oneLine(event.message.replace(/^.*?Error creating: /, '')) : '';
  // Each attempt has another pod's name.
  const why = message.replace(/^pods "[^"]*" is forbidden: /, '');
  if (!why || /status unknown for quota/.test(why)) return { text: 'waiting for a pod', patienceMs: SLOW_MS };
  if (/exceeded quota/.test(why))
    return { text: why, cure: 'Stop or hibernate another session.', patienceMs: QUOTA_MS, queues: true };
  const text = `the pod was refused: ${why}`;
  if (/failed quota/.test(why)) return fault(text, 'Set `memory` and `cpus` in the profile.');
  if (/violates PodSecurity/.test(why))
    return fault(
      text,
      'The container that sets the network policy needs NET_ADMIN. Use a namespace that allows it, or a profile with network = "open".',
    );
  return fault(text, `Run \`sandmux site setup ${site}\`, which says what the namespace lacks.`);
}

function latest(
  events: ClusterEvent[],
  about: Item,
  counts: (event: ClusterEvent) => boolean,
): ClusterEvent | undefined {
  return events
    .filter((event) => event.involvedObject.uid === about.metadata.uid && counts(event))
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .at(-1);
}

function fault(text: string, cure?: string): Obstacle {
  return { text: oneLine(text), cure, patienceMs: 0 };
}

function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim().slice(0, 1000);
}
