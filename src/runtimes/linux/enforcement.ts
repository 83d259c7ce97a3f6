import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import type { Env } from '../../base/env.ts';
import { findHostProgram } from '../../base/programs.ts';
import type { Limits } from '../../limits/limits.ts';
import { type Controller, findCgroupPlace } from './cgroup-places.ts';
import { findServiceManager } from './systemd.ts';

export function wantedControllers({ maxProcesses, memoryMb, cpus }: Limits): Controller[] {
  const limits = { pids: maxProcesses, memory: memoryMb, cpu: cpus };
  return (['pids', 'memory', 'cpu'] as const).filter((controller) => limits[controller] !== null);
}

/** The controllers that `confine` can be expected to get for these limits. */
export function expectedControllers(limits: Limits, env: Env): Controller[] {
  return wantedControllers(limits).filter(
    (controller) => findServiceManager(env)?.controllers.includes(controller) ?? findCgroupPlace(controller),
  );
}

/** What the kernel cannot do for these limits with only these controllers, as warnings. */
export function unenforcedLimits({ cpus, memoryMb, maxProcesses }: Limits, controllers: Controller[]): string[] {
  const noCgroup = (controller: string): string => `this machine delegates no ${controller} cgroup to you`;
  const warnings: string[] = [];
  if (cpus !== null && !controllers.includes('cpu')) warnings.push(`cpus is not enforced: ${noCgroup('cpu')}`);
  if (memoryMb !== null && !controllers.includes('memory')) {
    warnings.push(`memory is enforced only by the watchdog, which a fast allocation can outrun: ${noCgroup('memory')}`);
  }
  if (maxProcesses !== null && !controllers.includes('pids') && !findPrlimit()) {
    warnings.push(`max_processes is enforced only by the watchdog, which a fork storm can outrun: ${noCgroup('pids')}`);
  }
  return warnings;
}

/**
 * The system's `prlimit`, where RLIMIT_NPROC would bound one sandbox. It never binds root, and before Linux 5.14 it
 * counts all of the user's processes.
 */
export function findPrlimit(): string | undefined {
  const [major = 0, minor = 0] = release().split('.').map(Number);
  if (process.getuid?.() === 0 || major < 5 || (major === 5 && minor < 14)) return undefined;
  return findHostProgram('prlimit', {});
}

/** Runs a command under a limit on tasks. No ordinary user can raise it later, so it leaves room for `continue`. */
export function rlimitPrefix(tasks: number): string[] {
  const prlimit = findPrlimit();
  if (!prlimit) return [];
  const hard = /^Max processes +\S+ +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1];
  return [prlimit, `--nproc=${Math.min(Math.max(tasks, 1024), Number(hard ?? Infinity))}`, '--'];
}
