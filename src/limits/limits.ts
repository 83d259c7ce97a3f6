import type { Limits } from '../runtimes/runtime.ts';

/** The limits that pause a session. `cpus` only slows it. */
export type WatchedLimit = Exclude<keyof Limits, 'cpus'>;

/** What is in use of each limit that is set and can be measured. */
export type Readings = Partial<Record<WatchedLimit, number>>;

interface Description {
  /** Its key in the settings. */
  setting: string;
  /** The option of `continue` that raises it. */
  flag: string;
  format(amount: number): string;
  /** What a session has done to reach it. */
  reached(used: string): string;
}

export const WATCHED: Record<WatchedLimit, Description> = {
  diskMb: { setting: 'disk', flag: '--disk', format: formatSize, reached: (used) => `it has added ${used}` },
  memoryMb: { setting: 'memory', flag: '--memory', format: formatSize, reached: (used) => `it holds ${used}` },
  maxProcesses: {
    setting: 'max_processes',
    flag: '--max-processes',
    format: String,
    reached: (used) => `it has ${used} processes`,
  },
  timeoutSeconds: {
    setting: 'timeout',
    flag: '--timeout',
    format: formatTime,
    reached: (used) => `it has run ${used}`,
  },
};

export const WATCHED_LIMITS = Object.keys(WATCHED) as WatchedLimit[];

function formatSize(megabytes: number): string {
  const [amount, unit] = megabytes >= 1024 ? [megabytes / 1024, 'GB'] : [megabytes, 'MB'];
  return `${Number(amount.toFixed(amount < 10 ? 2 : 0))} ${unit}`;
}

function formatTime(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const parts = { h: Math.floor(whole / 3600), m: Math.floor(whole / 60) % 60, s: whole % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : ''))
    .join('');
}
