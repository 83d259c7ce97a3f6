import { UsageError } from '../base/errors.ts';
import { dollars } from '../usage/spent.ts';

/** `null` means no limit. */
export interface Limits {
  diskMb: number | null;
  memoryMb: number | null;
  cpus: number | null;
  maxProcesses: number | null;
  timeoutSeconds: number | null;
  maxTokens: number | null;
  maxCostUsd: number | null;
  /** How many processes of MCP servers do not count toward `maxProcesses`. Absent without such servers. */
  serverProcesses?: number;
}

export const NO_LIMITS: Limits = {
  ...{ diskMb: null, memoryMb: null, cpus: null, maxProcesses: null, timeoutSeconds: null },
  ...{ maxTokens: null, maxCostUsd: null },
};

/** The limits that pause a session. `cpus` only slows it. */
export type WatchedLimit = Exclude<keyof Limits, 'cpus' | 'serverProcesses'>;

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
  /** How many of its smallest steps make one, where it is not a whole number. */
  steps?: number;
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
  maxTokens: {
    setting: 'max_tokens',
    flag: '--max-tokens',
    format: (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ','),
    reached: (used) => `it has used ${used} tokens`,
  },
  maxCostUsd: {
    setting: 'max_cost',
    flag: '--max-cost',
    format: dollars,
    reached: (used) => `it has spent ${used}`,
    steps: 100,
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

export function reachedLimits(limits: Limits, readings: Readings): WatchedLimit[] {
  return WATCHED_LIMITS.filter((name) => (readings[name] ?? 0) > (limits[name] ?? Infinity));
}

/** What a limit becomes where the user names no amount: what is in use, and the limit's own amount again. */
export function defaultRaise(name: WatchedLimit, limits: Limits, readings: Readings): number {
  const { steps = 1 } = WATCHED[name];
  // Without the rounding, 0.07 dollars would be a little over 7 cents.
  const inSteps = (amount: number): number => Number((amount * steps).toFixed(6));
  const limit = inSteps(limits[name] ?? 0);
  return Math.ceil(Math.max(limit, Math.floor(inSteps(readings[name] ?? 0))) + limit) / steps;
}

/** The limits after `continue`. With nothing asked for, those that were reached are raised. */
export function raiseLimits(limits: Limits, readings: Readings, asked: Partial<Limits>): Limits {
  const named = WATCHED_LIMITS.filter((name) => typeof asked[name] === 'number');
  const raised = { ...limits };
  for (const name of named.length > 0 ? named : reachedLimits(limits, readings)) {
    raised[name] = asked[name] ?? defaultRaise(name, limits, readings);
    checkRaise(name, limits[name], raised[name]);
  }
  for (const name of reachedLimits(raised, readings)) {
    const { setting, flag, format, reached } = WATCHED[name];
    throw new UsageError(
      `the session would still be over its ${setting} limit: ${reached(format(readings[name] ?? 0))}`,
      `Give ${flag} a new total above that, or leave the options out.`,
    );
  }
  return raised;
}

function checkRaise(name: WatchedLimit, before: number | null, after: number): void {
  const { setting, flag, format } = WATCHED[name];
  if (before === null) throw new UsageError(`the session has no ${setting} limit`, `Leave ${flag} out.`);
  if (after >= before) return;
  throw new UsageError(
    `${flag} ${format(after)} is below the present limit of ${format(before)}`,
    'Give the new total, not the amount to add.',
  );
}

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
export function kernelLimits({ maxProcesses, serverProcesses = 0, memoryMb, cpus }: Limits): KernelLimits {
  return {
    tasks: maxProcesses === null ? null : 256 + 32 * (maxProcesses + serverProcesses),
    memoryMb: memoryMb === null ? null : Math.ceil(memoryMb * 1.25) + 64,
    cpus,
  };
}
