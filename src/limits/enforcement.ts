import type { Limits } from '../runtimes/runtime.ts';
import { findCgroupPlace } from './cgroup-places.ts';
import { findPrlimit } from './rlimit.ts';

/** What `confine` will not be able to do for these limits on this machine, as warnings. */
export function unenforcedLimits({ cpus, memoryMb, maxProcesses }: Limits): string[] {
  const noCgroup = (controller: string): string => `this machine delegates no ${controller} cgroup to you`;
  const warnings: string[] = [];
  if (cpus !== null && !findCgroupPlace('cpu')) warnings.push(`cpus is not enforced: ${noCgroup('cpu')}`);
  if (memoryMb !== null && !findCgroupPlace('memory')) {
    warnings.push(`memory is enforced only by the watchdog, which a fast allocation can outrun: ${noCgroup('memory')}`);
  }
  if (maxProcesses !== null && !findCgroupPlace('pids') && !findPrlimit()) {
    warnings.push(`max_processes is enforced only by the watchdog, which a fork storm can outrun: ${noCgroup('pids')}`);
  }
  return warnings;
}
