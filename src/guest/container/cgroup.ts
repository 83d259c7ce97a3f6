import { readFileSync } from 'node:fs';
import type { CgroupLimits } from './protocol.ts';

/** The limits of this process's cgroup, version 2 or 1, as the engine mounts it in a container. */
export function readCgroupLimits(): CgroupLimits {
  const [quota, period] = read('cpu.max')?.split(' ') ?? [read('cpu/cpu.cfs_quota_us'), read('cpu/cpu.cfs_period_us')];
  return {
    memoryBytes: positive(Number(read('memory.max') ?? read('memory/memory.limit_in_bytes'))),
    cpus: positive(Number(quota) / Number(period)),
    tasks: positive(Number(read('pids.max') ?? read('pids/pids.max'))),
  };
}

function read(file: string): string | undefined {
  try {
    return readFileSync(`/sys/fs/cgroup/${file}`, 'latin1').trim();
  } catch {
    return undefined;
  }
}

function positive(value: number): number | null {
  return value > 0 ? value : null;
}
