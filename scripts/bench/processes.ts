import { readFileSync } from 'node:fs';
import { processes } from '../../fixtures/faults/aftermath.ts';

// A measure has a process namespace of its own, so all that is in it can simply be added up.

const MS_PER_TICK = 10;

export function pssMb(pid: number): number {
  return Number(/^Pss: +(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0) / 1024;
}

export function peakMb(pid: number): number {
  return Number(/^VmHWM:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1] ?? NaN) / 1024;
}

export function allPids(): number[] {
  return processes().map(({ pid }) => pid);
}

/** Sessions that have died cost nothing, which would pass for a good result. */
export function expectRunning(count: number, isCommand: (argv: string[]) => boolean): void {
  const found = processes().filter(({ argv }) => isCommand(argv)).length;
  if (found !== count) throw new Error(`${found} sessions were running, and ${count} should have been measured`);
}

/** The CPU time of the processes, with that of the children that they have waited for. */
export function totalCpuMs(pids = allPids()): number {
  const ticks = pids.flatMap((pid) => {
    const stat = read(`/proc/${pid}/stat`);
    return stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .slice(11, 15);
  });
  return ticks.reduce((sum, count) => sum + Number(count), 0) * MS_PER_TICK;
}

/** It goes up with each process or thread that is started. */
export function lastPid(): number {
  return Number(read('/proc/loadavg').split(' ').at(-1));
}

/** Empty once the process has ended. */
export function readProc(pid: number, file: string): string {
  return read(`/proc/${pid}/${file}`);
}

function read(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return '';
  }
}
