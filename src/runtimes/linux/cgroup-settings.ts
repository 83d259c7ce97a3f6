import type { KernelLimits } from '../../limits/limits.ts';
import type { Controller } from './cgroup-places.ts';

/** The cgroups of one sandbox, whoever made them. */
export interface CgroupSet {
  controllers: Controller[];
  /** Goes before a command to run it in them. It ends in an exec, so the process id stays. */
  joinPrefix: string[];
  setLimits(limits: KernelLimits): Promise<void>;
  /** For when the sandbox's processes have been ended. It may be called twice. */
  release(): Promise<void>;
}

const CPU_PERIOD_MICROSECONDS = 100_000;
const SMALLEST_CPU_QUOTA = 1000;
const MOST_TASKS = 4 * 1024 * 1024;

/** The files to write in a cgroup, in order. There are none where the controller has nothing to limit. */
export function cgroupSettings(
  controller: Controller,
  version: 1 | 2,
  { tasks, memoryMb, cpus }: KernelLimits,
): Record<string, string | number> {
  if (controller === 'pids' && tasks !== null) return { 'pids.max': Math.min(tasks, MOST_TASKS) };
  if (controller === 'cpu' && cpus !== null) {
    const quota = Math.max(SMALLEST_CPU_QUOTA, Math.round(cpus * CPU_PERIOD_MICROSECONDS));
    return version === 1
      ? { 'cpu.cfs_period_us': CPU_PERIOD_MICROSECONDS, 'cpu.cfs_quota_us': quota }
      : { 'cpu.max': `${quota} ${CPU_PERIOD_MICROSECONDS}` };
  }
  if (controller === 'memory' && memoryMb !== null) {
    const bytes = memoryMb * 2 ** 20;
    // Both forms make a process wait at the limit instead of killing it, which gives the watchdog time to pause it.
    return version === 1
      ? { 'memory.limit_in_bytes': bytes, 'memory.swappiness': 0, 'memory.oom_control': 1 }
      : { 'memory.high': bytes, 'memory.max': 2 * bytes };
  }
  return {};
}

/** The same settings as a systemd unit's properties. */
export function scopeProperties(controller: Controller, limits: KernelLimits): string[] {
  const names: Record<string, string> = {
    'pids.max': 'TasksMax',
    'memory.high': 'MemoryHigh',
    'memory.max': 'MemoryMax',
  };
  return Object.entries(cgroupSettings(controller, 2, limits)).map(([file, value]) =>
    file === 'cpu.max'
      ? `CPUQuota=${((parseInt(String(value)) * 100) / CPU_PERIOD_MICROSECONDS).toFixed(1)}%`
      : `${names[file]}=${value}`,
  );
}
