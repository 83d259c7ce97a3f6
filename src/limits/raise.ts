import { UsageError } from '../base/errors.ts';
import { type Readings, WATCHED, WATCHED_LIMITS, type WatchedLimit } from './limits.ts';
import type { Limits } from '../runtimes/runtime.ts';

export function reachedLimits(limits: Limits, readings: Readings): WatchedLimit[] {
  return WATCHED_LIMITS.filter((name) => (readings[name] ?? 0) > (limits[name] ?? Infinity));
}

/** What a limit becomes where the user names no amount: what is in use, and the limit's own amount again. */
export function defaultRaise(name: WatchedLimit, limits: Limits, readings: Readings): number {
  const limit = limits[name] ?? 0;
  return Math.ceil(Math.max(limit, Math.floor(readings[name] ?? 0)) + limit);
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
