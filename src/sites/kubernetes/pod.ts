import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { agentsIn } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { formatMount } from '../../config/mount.ts';
import { IMAGE_USER } from '../../image/name.ts';
import { kernelLimits, NO_LIMITS } from '../../limits/limits.ts';
import type { Plan } from '../../pipeline/plan.ts';
import { FIREWALL_RULES, SUPERVISOR_GID } from '../../runtimes/pod/firewall.ts';
import { type PodMount, podMounts, type PodShape } from '../../runtimes/pod/layout.ts';
import { CLAIM_DIR, RAM_DIR, RAM_HOME_DIR, RUNTIME_DIR, SITE_DIR, TOKEN_DIR } from '../../runtimes/pod/paths.ts';
import { AGENT_INIT, FIREWALL_INIT, makePathsCommand, SUPERVISOR_INIT } from '../../runtimes/pod/scripts.ts';
import { hostInPod } from '../../runtimes/table.ts';
import { isSandboxed } from '../../runtimes/traits.ts';

export { PROGRAM_DIR, SITE_DIR, TOKEN_DIR } from '../../runtimes/pod/paths.ts';

export const SUPERVISOR_CONTAINER = 'supervisor';

const SUPERVISOR_HOME = `${CLAIM_DIR}/home`;
const VOLUMES = { claim: CLAIM_DIR, ram: RAM_DIR, 'ram-home': RAM_HOME_DIR };
const RAM_DISKS = ['ram', 'ram-home', 'supervisor-tmp', 'agent-tmp', 'agent-shm'];

const LOCKED_DOWN = {
  runAsNonRoot: true,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
};

export interface PodOptions {
  image: string;
  /** The name of the session's volume claim. */
  claim: string;
  serviceAccount: string;
  /** The main process of the supervisor's container. The whole pod lasts as long as it does. */
  command: string[];
}

export interface Container {
  name: string;
  [field: string]: unknown;
}

export interface PodSpec {
  containers: Container[];
  [field: string]: unknown;
}

/** A session's pod, from the plan of its settings. Equal plans give equal pods. */
export function podSpec(plan: Plan, { image, claim, serviceAccount, command }: PodOptions): PodSpec {
  const shape = shapeOf(plan, image);
  // The kubelet starts them in this order, and the agent's only after the supervisor's hook has made what it mounts.
  const containers = [
    ...(shape.hasFirewall ? [firewallContainer()] : []),
    supervisorContainer(shape, command),
    agentContainer(shape, plan),
  ];
  return {
    restartPolicy: 'OnFailure',
    serviceAccountName: serviceAccount,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    // Gemini CLI encrypts its sign-in with this name, so it has to be the same in every pod.
    hostname: 'sandmux',
    securityContext: {
      runAsUser: IMAGE_USER.uid,
      runAsGroup: IMAGE_USER.gid,
      fsGroup: IMAGE_USER.gid,
      fsGroupChangePolicy: 'OnRootMismatch',
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: containers.map((one) => ({ ...one, image, terminationMessagePolicy: 'FallbackToLogsOnError' })),
    volumes: [
      { name: 'claim', persistentVolumeClaim: { claimName: claim } },
      ...RAM_DISKS.map((name) => ({ name, emptyDir: { medium: 'Memory' } })),
      tokenVolume(),
    ],
  };
}

function shapeOf(plan: Plan, image: string): PodShape {
  const { id, dir, settings, worktree } = plan;
  refuseImpossible(plan);
  return {
    id,
    image,
    subfolder: worktree?.subfolder ?? relative(plan.project.repository?.checkout ?? dir, dir),
    writesWorkspace: settings.workspace === 'read-write',
    writesGit: settings.git === 'read-write',
    ramFolders: ramFoldersOf(plan),
    hasFirewall: settings.network !== 'open',
  };
}

function refuseImpossible({ dir, project, settings }: Plan): void {
  if (!isSandboxed(settings)) throw hostInPod();
  if (settings.workspace === 'throwaway') {
    throw new UsageError(
      'a Kubernetes site cannot give a session a throwaway workspace',
      'Use a profile with workspace = "read-only" or "read-write". The session has its own copy of the project there.',
    );
  }
  const isInProject = (path: string): boolean => contains(project.root, path) && existsSync(path);
  const [mount] = [
    ...settings.mounts,
    ...settings.optional_mounts.filter(({ source }) => isInProject(resolve(dir, source))),
  ];
  if (mount) {
    throw new UsageError(
      `a pod cannot have the mount ${formatMount(mount)}`,
      'Take it out of `mounts` or `optional_mounts`, or use another kind of site.',
    );
  }
}

function ramFoldersOf(plan: Plan): string[] {
  // The first has the files that sandmux writes for one session, such as a cloud account's keys.
  const folders = ['.sandmux', ...agentsIn(plan).flatMap(({ home }) => home.stateDir ?? [])];
  return [...new Set(folders)].filter((path) => !folders.some((other) => contains(other, dirname(path)))).sort();
}

/** As an init container it would hold the others up for a second or two. The agent waits for the proof of its rules. */
function firewallContainer(): Container {
  return {
    name: 'firewall',
    command: ['/bin/sh', '-ec', FIREWALL_INIT, FIREWALL_RULES].map(literal),
    securityContext: {
      ...LOCKED_DOWN,
      // Kubernetes gives a capability to no other user.
      ...{ runAsUser: 0, runAsNonRoot: false },
      capabilities: { drop: ['ALL'], add: ['NET_ADMIN'] },
    },
    resources: { requests: { cpu: '10m', memory: '16Mi' }, limits: { cpu: '500m', memory: '64Mi' } },
  };
}

function supervisorContainer(shape: PodShape, command: string[]): Container {
  const env = {
    SANDMUX_SITE_DIR: SITE_DIR,
    SANDMUX_POD: JSON.stringify(shape),
    HOME: SUPERVISOR_HOME,
    XDG_RUNTIME_DIR: RUNTIME_DIR,
  };
  return {
    name: SUPERVISOR_CONTAINER,
    command: ['/bin/bash', '-c', SUPERVISOR_INIT, 'sandmux-init', ...command].map(literal),
    workingDir: '/',
    env: Object.entries(env).map(([name, value]) => ({ name, value: literal(value) })),
    lifecycle: { postStart: { exec: { command: makePathsCommand(podMounts(shape), [SUPERVISOR_HOME, RUNTIME_DIR]) } } },
    securityContext: { ...LOCKED_DOWN, runAsGroup: SUPERVISOR_GID },
    resources: { requests: { cpu: '20m', memory: '128Mi' }, limits: { cpu: '2', memory: '1Gi' } },
    volumeMounts: [
      ...Object.entries(VOLUMES).map(([name, mountPath]) => ({ name, mountPath })),
      { name: 'supervisor-tmp', mountPath: '/tmp' },
      { name: 'token', mountPath: TOKEN_DIR, readOnly: true },
    ],
  };
}

function agentContainer(shape: PodShape, { settings }: Plan): Container {
  const { memoryMb, cpus } = kernelLimits({
    ...NO_LIMITS,
    memoryMb: settings.memory ?? null,
    cpus: settings.cpus ?? null,
  });
  const millicores = (amount: number): string => `${Math.ceil(amount * 1000)}m`;
  return {
    name: 'agent',
    command: ['/bin/bash', '-c', AGENT_INIT, 'sandmux-init'].map(literal),
    workingDir: '/',
    securityContext: LOCKED_DOWN,
    resources: {
      // An agent mostly waits, so it reserves little.
      requests: { cpu: millicores(Math.min(cpus ?? 1, 0.05)), memory: `${Math.min(memoryMb ?? 256, 256)}Mi` },
      limits: { ...(cpus && { cpu: millicores(cpus) }), ...(memoryMb && { memory: `${memoryMb}Mi` }) },
    },
    volumeMounts: [
      { name: 'agent-tmp', mountPath: '/tmp' },
      // The one that the cluster gives is shared with the supervisor.
      { name: 'agent-shm', mountPath: '/dev/shm' },
      ...podMounts(shape).map(volumeMount),
    ],
  };
}

function volumeMount({ source, target, writable }: PodMount): object {
  const [name, top = ''] = Object.entries(VOLUMES).find(([, dir]) => contains(dir, source)) ?? [];
  return { name, mountPath: target, ...(source !== top && { subPath: relative(top, source) }), readOnly: !writable };
}

function tokenVolume(): object {
  const sources = [
    { serviceAccountToken: { path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
  ];
  return { name: 'token', projected: { sources } };
}

/** In a command or a variable, Kubernetes would expand `$(NAME)` and turn `$$` into `$`. */
function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}
