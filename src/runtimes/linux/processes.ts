import type { InsideView } from './inside-view.ts';

/**
 * How many processes the user's command has. `helpers` is how many of the sandbox's are sandmux's own. Zombies are
 * picked out only above the limit, since that takes a read for each process.
 */
export function countProcesses(view: InsideView, helpers: number, limit: number): number {
  const pids = view.pids();
  const counted = pids.length - helpers > limit ? pids.filter((pid) => isLive(view, pid)) : pids;
  return Math.max(0, counted.length - helpers);
}

/** A process whose first thread has ended shows as a zombie while its other threads go on. */
function isLive(view: InsideView, pid: string): boolean {
  const status = view.read(pid, 'status');
  return status !== undefined && !(/^State:\s+[ZX]/m.test(status) && /^Threads:\s+[01]$/m.test(status));
}
