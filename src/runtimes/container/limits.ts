import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import type { CgroupLimits } from '../../guest/container/protocol.ts';
import { kernelLimits, type KernelLimits, type Limits } from '../../limits/limits.ts';
import { CGROUP_ROOT } from '../linux/cgroup-places.ts';
import { findPrlimit } from '../linux/enforcement.ts';
import { callEngine, type Client, type Engine } from './engine.ts';
import { lastError } from './problem.ts';

/** No ordinary user can raise an rlimit later, so it leaves room for `continue`. */
const LEAST_RLIMIT = 1024;

export function limitFlags({ tasks, memoryMb, cpus }: KernelLimits): string[] {
  return [
    ...(tasks === null ? [] : [`--pids-limit=${tasks}`]),
    ...(memoryMb === null ? [] : [`--memory=${memoryMb}m`, `--memory-swap=${memoryMb}m`]),
    ...(cpus === null ? [] : [`--cpus=${cpus}`]),
  ];
}

/** The limit for which an engine would not start a container, because it has no such cgroup controller. */
export function refusedLimit(output: string): keyof KernelLimits | undefined {
  const match = /controller \W?(cpu|memory|pids)\W? is not available|\b(cpu|memory|pids)\.max\W+no such file/i.exec(
    output,
  );
  const limits: Record<string, keyof KernelLimits> = { cpu: 'cpus', memory: 'memoryMb', pids: 'tasks' };
  return limits[match?.[1] ?? match?.[2] ?? ''];
}

/** Rootless Podman has no cgroup under version 1, but a user namespace in which an rlimit counts only its own tasks. */
export function rlimitFlags(engine: Engine, limits: Limits): string[] {
  const { tasks } = kernelLimits(limits);
  if (tasks === null || engine.name !== 'podman' || process.platform !== 'linux') return [];
  if (existsSync(join(CGROUP_ROOT, 'cgroup.controllers')) || !findPrlimit()) return [];
  const most = Math.max(tasks, LEAST_RLIMIT);
  return [`--ulimit=nproc=${most}:${most}`];
}

/** Which of the wanted limits the container's cgroup really has. Engines accept limits that they then ignore. */
export function heldLimits(limits: Limits, cgroup: CgroupLimits): KernelLimits {
  const wanted = kernelLimits(limits);
  const held = (limit: number | null, actual: number | null): number | null =>
    limit !== null && actual !== null && actual <= limit * 1.01 ? limit : null;
  return {
    tasks: held(wanted.tasks, cgroup.tasks),
    memoryMb: held(wanted.memoryMb, cgroup.memoryBytes && cgroup.memoryBytes / 2 ** 20),
    cpus: held(wanted.cpus, cgroup.cpus),
  };
}

export function ignoredLimitWarnings(engine: Engine, limits: Limits, held: KernelLimits): string[] {
  const ignores = (setting: string): string =>
    `${engine.title} ignores ${setting} on this machine, which gives it no cgroup for that`;
  const warnings: string[] = [];
  if (limits.cpus !== null && held.cpus === null) warnings.push(`${ignores('cpus')}, so it is not enforced.`);
  if (limits.memoryMb !== null && held.memoryMb === null) {
    warnings.push(`${ignores('memory')}, so only the watchdog enforces it.`);
  }
  if (limits.maxProcesses !== null && held.tasks === null && rlimitFlags(engine, limits).length === 0) {
    warnings.push(`${ignores('max_processes')}, so only the watchdog enforces it.`);
  }
  return warnings;
}

/** Changes those limits that the cgroup holds, and returns what it holds then. */
export async function updateLimits(
  { client, name, initPid }: { client: Client; name: string; initPid: number | undefined },
  held: KernelLimits,
  limits: Limits,
): Promise<KernelLimits> {
  const wanted = kernelLimits(limits);
  const next = { ...held };
  for (const key of ['tasks', 'memoryMb', 'cpus'] as const) {
    const value = wanted[key];
    if (held[key] === null || value === null || value === held[key]) continue;
    const flags = limitFlags({ tasks: null, memoryMb: null, cpus: null, [key]: value });
    const { ok, output } = await callEngine(client, ['update', ...flags, name]);
    if (!ok && !(key === 'tasks' && writeTaskLimit(initPid, value))) {
      throw new SandmuxError(
        `${client.engine.title} could not raise the limit: ${lastError(output)}`,
        'Raise it in the profile, then restart the session.',
      );
    }
    next[key] = value;
  }
  return next;
}

/** Podman before 4.5 cannot update this one limit. */
function writeTaskLimit(pid: number | undefined, tasks: number): boolean {
  try {
    const membership = readFileSync(`/proc/${pid}/cgroup`, 'utf8');
    const [, controller = '', path = ''] =
      /^\d+:(pids):(.*)$/m.exec(membership) ?? /^0:():(.*)$/m.exec(membership) ?? [];
    // With systemd, the processes are in a subgroup of the one that has the limits.
    const group = join(CGROUP_ROOT, controller, path.replace(/\/container$/, ''));
    writeFileSync(join(group, 'pids.max'), String(tasks));
    return true;
  } catch {
    return false;
  }
}
