import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { IMAGE_USER } from '../../image/name.ts';
import type { Runtime, SandboxSpec } from '../runtime.ts';
import { TRAITS } from '../traits.ts';
import { notInPod, type PodShape, shapeIn } from './layout.ts';
import { linkRunFolders } from './mounts.ts';
import { startInPod } from './sandbox.ts';

/** The agent's container of the pod that the supervisor runs in. `sites/kubernetes/pod.ts` describes that pod. */
export const pod: Runtime = {
  name: 'pod',
  traits: TRAITS.pod,
  problem: async (env) => (env.SANDMUX_POD ? undefined : notInPod()),
  home: () => IMAGE_USER.home,
  complete: async (spec, env) => {
    const { image } = shapeOf(spec, env);
    refuseHostPorts(spec);
    const isOther = spec.image !== null && spec.image !== image;
    return { image, warnings: isOther ? [`the image ${spec.image} is not used, because the site has ${image}`] : [] };
  },
  prepare: (spec, env) => linkRunFolders(spec, shapeOf(spec, env)),
  start: (spec, options) => startInPod(spec, shapeOf(spec, options.env), options),
};

function shapeOf({ id }: SandboxSpec, env: Env): PodShape {
  const shape = shapeIn(env);
  if (shape.id === id) return shape;
  throw new UsageError(
    'a pod holds one sandbox, which its session has',
    'Run the command there, with `sandmux shell`.',
  );
}

/** The first bridged port is the proxy's. Any other would lead back to itself. */
function refuseHostPorts({ network }: SandboxSpec): void {
  const port = network.bridgedPorts[1];
  if (port === undefined) return;
  throw new UsageError(
    `port ${port} of localhost is wanted, and a pod has no host whose port that could be`,
    'Take it out of host_ports, and give each server an address that the cluster can reach.',
  );
}
