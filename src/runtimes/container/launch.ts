import { SandmuxError } from '../../base/errors.ts';
import type { CgroupLimits, Failure } from '../../guest/container/protocol.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import { kernelLimits } from '../../limits/limits.ts';
import type { SandboxSpec, StartOptions } from '../runtime.ts';
import type { Client } from './engine.ts';
import { stageFiles } from './guest-files.ts';
import { GuestLink } from './guest-link.ts';
import { describeFailure } from './guest.ts';
import { hostNode, IMAGE_NODE } from './host-node.ts';
import { refusedLimit } from './limits.ts';
import { makeMountPoints } from './mounts.ts';
import { explainEngineError, lastError } from './problem.ts';
import { pullImage } from './pull.ts';
import { runArgs, type RunChoices } from './run-args.ts';

type Attempt = Pick<RunChoices, 'image' | 'identity' | 'node' | 'limits'> & { pulled?: boolean };

const NO_IMAGE = /image not known|no such image|unable to find image/i;
/** What an init says when there is no Node, and what one that is too old says. */
const NO_NODE = /exec.*\b(node|pid1)\b.*(no such file|not found)|SyntaxError|Cannot find module|bad option/i;
const SLOW_START_MS = 8000;

/**
 * Starts the container and waits until its guest is ready. It asks the engine nothing first: what is rare, such as an
 * image that has to be pulled, shows as a failed attempt and is mended for the next.
 */
export async function launch(
  client: Client,
  spec: SandboxSpec,
  options: StartOptions,
  connect: (link: GuestLink) => void,
): Promise<{ link: GuestLink; cgroup: CgroupLimits }> {
  const identity = client.engine.identity({ uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 });
  let attempt: Attempt = {
    image: spec.image ?? OFFICIAL_IMAGE,
    identity,
    node: IMAGE_NODE,
    limits: kernelLimits(spec.limits),
  };
  for (;;) {
    const link = run(client, spec, attempt);
    connect(link);
    const slow = `still waiting for ${client.engine.title}, which may take a minute on an image's first start`;
    const timer = options.terminal ? setTimeout(() => options.report(slow), SLOW_START_MS) : undefined;
    const outcome = await link.prepare(spec, options.terminal);
    clearTimeout(timer);
    if (outcome?.type === 'ready') return { link, cgroup: outcome.cgroup };
    await link.close();
    attempt = outcome ? mendFailure(outcome, attempt, spec) : await mendEngineError(link, attempt, options);
  }
}

function run(client: Client, spec: SandboxSpec, attempt: Attempt): GuestLink {
  const mounts = stageFiles(spec, attempt.identity.user);
  makeMountPoints(mounts);
  // A restart keeps the session's id, while the engine may still be removing the container before.
  const name = `sandmux-${spec.id}-${Math.random().toString(36).slice(2, 10)}`;
  return new GuestLink(client, name, runArgs(client.engine, spec, { ...attempt, name, mounts }));
}

function mendFailure(failure: Failure, attempt: Attempt, spec: SandboxSpec): Attempt {
  // Under rootless Docker the host's user is root inside.
  if (failure.reason === 'owner' && attempt.identity.user.uid !== failure.owner.uid) {
    return { ...attempt, identity: { ...attempt.identity, user: failure.owner } };
  }
  throw describeFailure(failure, spec);
}

async function mendEngineError(link: GuestLink, attempt: Attempt, options: StartOptions): Promise<Attempt> {
  const { client, output } = link;
  if (NO_IMAGE.test(output) && !attempt.pulled) {
    await pullImage(client, attempt.image, options.report);
    return { ...attempt, pulled: true };
  }
  // The start warns of each limit that the container turns out not to have.
  const refused = refusedLimit(output);
  if (refused && attempt.limits[refused] !== null)
    return { ...attempt, limits: { ...attempt.limits, [refused]: null } };
  const borrowed = attempt.node !== IMAGE_NODE;
  if (!NO_NODE.test(output) && !borrowed) throw explainEngineError(client.engine, output);
  const node = borrowed ? undefined : hostNode();
  if (node) return { ...attempt, node };
  throw new SandmuxError(
    `the image ${attempt.image} has no Node that sandmux can run in it: ${lastError(output)}`,
    'Add Node 20 or later to the image, on its PATH, or build on the official image.',
  );
}
