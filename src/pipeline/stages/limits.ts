import { expectedControllers, unenforcedLimits } from '../../limits/enforcement.ts';
import type { Limits } from '../../runtimes/runtime.ts';
import { isSandboxed, type Stage, withWarnings } from '../plan.ts';

const NO_LIMITS: Limits = { diskMb: null, memoryMb: null, cpus: null, maxProcesses: null, timeoutSeconds: null };

/** Sets the profile's limits, and warns of those that this machine cannot enforce. An engine reports its own. */
export const planLimits: Stage = (plan, { env }) => {
  const { disk, memory, cpus, max_processes, timeout } = plan.settings;
  const limits = {
    diskMb: disk ?? null,
    memoryMb: memory ?? null,
    cpus: cpus ?? null,
    maxProcesses: max_processes ?? null,
    timeoutSeconds: timeout ?? null,
  };
  if (isSandboxed(plan)) {
    const unenforced = plan.runtime === 'bwrap' ? unenforcedLimits(limits, expectedControllers(limits, env)) : [];
    return withWarnings({ ...plan, limits }, ...unenforced);
  }
  const hasAny = Object.values(limits).some((limit) => limit !== null);
  const warnings = hasAny ? [`the limits of profile ${plan.profile} are not enforced on the host`] : [];
  return withWarnings({ ...plan, limits: NO_LIMITS }, ...warnings);
};
