import { readFileSync } from 'node:fs';
import { RunningClock } from '../../limits/clock.ts';
import { DiskMeter } from '../../limits/disk.ts';
import { attempt, InsideView } from '../../limits/inside-view.ts';
import { measureMemory } from '../../limits/memory.ts';
import { countProcesses } from '../../limits/processes.ts';
import type { WatchedLimit } from '../../limits/watched.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { Limits, Sandbox } from '../../runtimes/runtime.ts';

/** What is in use of each limit that is set and can be measured. */
export type Readings = Partial<Record<WatchedLimit, number>>;

export const SLOWEST_LOOK_MS = 1000;

/** Measures one sandbox from outside. It is made before the start, so that the first write counts. */
export class Gauges {
  readonly clock = new RunningClock(SLOWEST_LOOK_MS);
  private readonly disk?: DiskMeter;
  private view?: InsideView;

  constructor(private readonly plan: Plan) {
    const places = plan.mounts.filter(({ writable }) => writable).map(({ source }) => source);
    if (plan.limits.diskMb !== null) this.disk = new DiskMeter(places);
  }

  /** Returns warnings about what cannot be measured. */
  attach({ rootPid }: Sandbox): string[] {
    const { limits, mounts } = this.plan;
    const unseen = [
      limits.maxProcesses !== null && 'max_processes cannot pause it',
      limits.memoryMb !== null && 'memory cannot pause it',
      limits.diskMb !== null && 'disk does not count its /tmp',
    ].filter(Boolean);
    if (unseen.length === 0) return [];
    const targets = mounts.map(({ target }) => target);
    this.view = rootPid === undefined ? undefined : attempt(() => new InsideView(rootPid, targets));
    const hasEnded = rootPid !== undefined && !attempt(() => readFileSync(`/proc/${rootPid}/cmdline`).length);
    return this.view || hasEnded ? [] : [`the watchdog cannot see into this sandbox: ${unseen.join(', and ')}`];
  }

  /** `onNews` is called when a slower measurement has finished. */
  read({ diskMb, memoryMb, maxProcesses, timeoutSeconds }: Limits, onNews: () => void): Readings {
    const { view, disk } = this;
    // Each sandbox has an init, and a container has the end of the tunnel too.
    const helpers = this.plan.runtime === 'bwrap' ? 1 : 2;
    return {
      diskMb: diskMb === null ? undefined : disk?.measure(view, diskMb, onNews),
      memoryMb: memoryMb === null ? undefined : view && measureMemory(view, memoryMb),
      maxProcesses: maxProcesses === null ? undefined : view && countProcesses(view, helpers, maxProcesses),
      timeoutSeconds: timeoutSeconds === null ? undefined : this.clock.seconds(),
    };
  }

  get isWriting(): boolean {
    return this.disk?.growing ?? false;
  }

  close(): void {
    this.disk?.close();
    this.view?.close();
  }
}
