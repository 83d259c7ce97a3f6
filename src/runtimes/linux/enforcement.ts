import type { Env } from '../../base/env.ts';
import type { Limits } from '../../limits/limits.ts';
import { type Controller, findCgroupPlace } from './cgroup-places.ts';
import { findPrlimit } from './rlimit.ts';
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
