import type { Limits } from '../runtimes/runtime.ts';

/** What the kernel is told to enforce. `null` means no limit. */
export interface KernelLimits {
  /** Processes and threads together, which is all that the kernel can count. */
  tasks: number | null;
  memoryMb: number | null;
  cpus: number | null;
}

/**
 * The kernel refuses or kills where the watchdog only pauses. So its limits lie further up, where only what outruns
 * the watchdog meets them.
 */
export function kernelLimits({ maxProcesses, memoryMb, cpus }: Limits): KernelLimits {
  return {
    tasks: maxProcesses === null ? null : 256 + 32 * maxProcesses,
    memoryMb: memoryMb === null ? null : Math.ceil(memoryMb * 1.25) + 64,
    cpus,
  };
}
