import { hostname } from 'node:os';
import type { Mount } from '../../base/mounts.ts';
import type { KernelLimits } from '../../limits/limits.ts';
import type { SandboxSpec } from '../runtime.ts';
import type { Engine, Identity } from './engine.ts';
import { GUEST_PROGRAM } from './guest-files.ts';
import type { GuestNode } from './host-node.ts';
import { limitFlags, rlimitFlags } from './limits.ts';
import { mountFlag } from './mounts.ts';
import { SESSION_LABEL } from './removal.ts';

export interface RunChoices {
  name: string;
  image: string;
  identity: Identity;
  node: GuestNode;
  mounts: Mount[];
  /** Those of the spec's limits that the engine is asked to enforce. */
  limits: KernelLimits;
}

const ISOLATION = [
  '--read-only',
  '--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
  // The other way to work under SELinux is to relabel the user's files.
  '--security-opt=label=disable',
  '--init',
];

const LIFETIME = ['--rm', '--interactive', '--pull=never', '--log-driver=none', '--stop-timeout=0'];

/** With no capabilities, the guest needs the sysctl to bridge a port below 1024. */
const LOOPBACK_ONLY = ['--network=none', '--sysctl=net.ipv4.ip_unprivileged_port_start=0'];

/** The engine's arguments. They hold neither the command nor its environment, which travel through the tunnel. */
export function runArgs(engine: Engine, spec: SandboxSpec, choices: RunChoices): string[] {
  const { name, image, identity, node, mounts, limits } = choices;
  const [entrypoint, ...nodeArgs] = node.command;
  return [
    'run',
    `--name=${name}`,
    `--label=${SESSION_LABEL}=${spec.id}`,
    ...LIFETIME,
    ...ISOLATION,
    ...engine.runArgs,
    ...identity.args,
    // Gemini CLI encrypts its sign-in with this name, so it has to be the same at every start.
    `--hostname=${hostname()}`,
    `--user=${identity.user.uid}:${identity.user.gid}`,
    ...(spec.network.mode === 'open' ? ['--network=host'] : LOOPBACK_ONLY),
    ...limitFlags(limits),
    ...rlimitFlags(engine, spec.limits),
    ...[...mounts, ...node.mounts].map(mountFlag),
    '--workdir=/',
    `--entrypoint=${entrypoint}`,
    '--',
    image,
    ...nodeArgs,
    '--v8-pool-size=1',
    GUEST_PROGRAM,
    // Only for `findInit`.
    name,
  ];
}
