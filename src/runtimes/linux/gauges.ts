import { readFileSync } from 'node:fs';
import type { Limits } from '../../limits/limits.ts';
import type { SandboxSpec, SandboxUsage } from '../runtime.ts';
import { DiskMeter } from './disk.ts';
import { attempt, InsideView } from './inside-view.ts';
import { measureMemory } from './memory.ts';
import { countProcesses } from './processes.ts';

/** Measures one sandbox from outside. It is made before the start, so that the first write counts. */
export class Gauges {
  private readonly disk?: DiskMeter;
  private view?: InsideView;

  /** `helpers` is how many of the sandbox's processes are sandmux's own. */
  constructor(
    private readonly spec: SandboxSpec,
    private readonly helpers: number,
  ) {
    const places = spec.mounts.filter(({ writable }) => writable).map(({ source }) => source);
    if (spec.limits.diskMb !== null) this.disk = new DiskMeter(places);
  }

  /** Returns warnings about what cannot be measured. A sandbox in a virtual machine has no first process here. */
  attach(findRootPid: () => number | undefined): string[] {
    const { limits, mounts } = this.spec;
    const unseen = [
      limits.maxProcesses !== null && 'max_processes cannot pause it',
      limits.memoryMb !== null && 'memory cannot pause it',
      limits.diskMb !== null && 'disk does not count its /tmp',
    ].filter(Boolean);
    if (unseen.length === 0) return [];
    const rootPid = findRootPid();
    const targets = mounts.map(({ target }) => target);
    this.view = rootPid === undefined ? undefined : attempt(() => new InsideView(rootPid, targets));
    const hasEnded = rootPid !== undefined && !attempt(() => readFileSync(`/proc/${rootPid}/cmdline`).length);
    return this.view || hasEnded ? [] : [`the watchdog cannot see into this sandbox: ${unseen.join(', and ')}`];
  }

  read({ diskMb, memoryMb, maxProcesses }: Limits, onNews: () => void): SandboxUsage {
    const { view, disk, helpers } = this;
    return {
      diskMb: diskMb === null ? undefined : disk?.measure(view, diskMb, onNews),
      memoryMb: memoryMb === null ? undefined : view && measureMemory(view, memoryMb),
      processes: maxProcesses === null ? undefined : view && countProcesses(view, helpers, maxProcesses),
      isWriting: disk?.growing ?? false,
    };
  }

  close(): void {
    this.disk?.close();
    this.view?.close();
    this.view = undefined;
  }
}
