import type { Readings } from '../../../limits/limits.ts';
import type { Usage } from '../../../records/session.ts';
import type { Supervised } from '../../core/feature.ts';

const SAVE_EVERY_MS = 5000;

/**
 * Keeps the session's use of its limits in its state. A save wakes every dashboard, so time alone causes none: a reader
 * adds what has passed since `measuredAt`. `force` is for when that sum would be wrong, around a pause.
 */
export function usageReporter(session: Supervised): (readings: Readings, force?: boolean) => void {
  let savedAt = -Infinity;
  return (readings, force = false) => {
    const usage: Usage = {
      diskMb: round(readings.diskMb),
      memoryMb: round(readings.memoryMb),
      processes: readings.maxProcesses,
      seconds: round(readings.timeoutSeconds),
      tokens: readings.maxTokens,
      costUsd: readings.maxCostUsd,
      measuredAt: new Date().toISOString(),
    };
    const due = performance.now() - savedAt >= SAVE_EVERY_MS && differs(session.state.usage, usage);
    if (!force && !due) return;
    savedAt = performance.now();
    session.update({ usage });
  };
}

function round(amount: number | undefined): number | undefined {
  return amount === undefined ? undefined : Math.round(amount);
}

function differs(saved: Usage | undefined, now: Usage): boolean {
  if (!saved || saved.processes !== now.processes || saved.diskMb !== now.diskMb) return true;
  if (saved.tokens !== now.tokens || saved.costUsd !== now.costUsd) return true;
  const memoryChange = Math.abs((now.memoryMb ?? 0) - (saved.memoryMb ?? 0));
  // The sum also goes wrong when the machine has slept.
  const expected = (saved.seconds ?? 0) + (Date.now() - Date.parse(saved.measuredAt ?? '')) / 1000;
  return memoryChange > (saved.memoryMb ?? 0) / 20 || Math.abs(expected - (now.seconds ?? expected)) > 10;
}
