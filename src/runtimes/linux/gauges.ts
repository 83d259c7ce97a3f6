import { readFileSync } from 'node:fs';
import { isRelay } from '../../guest/mcp/protocol.ts';
import type { Limits } from '../../limits/limits.ts';
import type { Contents, SandboxSpec, SandboxUsage } from '../runtime.ts';
import { contentsOfSandbox } from './contents.ts';
import { DiskMeter } from './disk.ts';
import { attempt, InsideView, sumFields, usedBytes } from './inside-view.ts';

/** Measures one sandbox from outside. It is made before the start, so that the first write counts. */
export class Gauges {
  private readonly disk?: DiskMeter;
  private view?: InsideView;

  /** `helpers` is how many of the sandbox's processes are sandmux's own. */
  constructor(
    private readonly spec: Pick<SandboxSpec, 'mounts' | 'limits'>,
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

  read({ diskMb, memoryMb, maxProcesses, serverProcesses = 0 }: Limits, onNews: () => void): SandboxUsage {
    const { view, disk, helpers } = this;
    return {
      diskMb: diskMb === null ? undefined : disk?.measure(view, diskMb, onNews),
      memoryMb: memoryMb === null ? undefined : view && measureMemory(view, memoryMb),
      processes:
        maxProcesses === null ? undefined : view && countProcesses(view, helpers, maxProcesses, serverProcesses),
      isWriting: disk?.growing ?? false,
    };
  }

  contents(rootPid: number | undefined): Contents | undefined {
    return contentsOfSandbox(rootPid, this.spec, this.helpers);
  }

  close(): void {
    this.disk?.close();
    this.view?.close();
    this.view = undefined;
  }
}

/** The megabytes that the kernel could not drop: the processes' own memory, and the files on the RAM disks. */
function measureMemory(view: InsideView, limitMb: number): number {
  const pids = view.pids();
  const files = view.ramDisks.reduce((sum, path) => sum + usedBytes(path), 0) / 2 ** 20;
  const total = (kilobytes: (pid: string) => number): number =>
    files + pids.reduce((sum, pid) => sum + kilobytes(pid), 0) / 1024;
  const resident = (pid: string): number => sumFields(view.read(pid, 'status') ?? '', 'RssAnon', 'RssShmem', 'VmSwap');
  const rough = total(resident);
  if (rough <= limitMb) return rough;
  // The rough figure counts a page once for each process that shares it. The exact one walks their page tables.
  return total((pid) => {
    const rollup = view.read(pid, 'smaps_rollup');
    return rollup?.includes('Pss_Anon') ? sumFields(rollup, 'Pss_Anon', 'Pss_Shmem', 'SwapPss') : resident(pid);
  });
}

/**
 * How many processes the user's command has. `helpers` is how many of the sandbox's are sandmux's own, and up to `spare`
 * of the MCP servers' are free. Zombies are picked out only above the limit, since that takes a read for each process.
 */
function countProcesses(view: InsideView, helpers: number, limit: number, spare: number): number {
  const pids = view.pids();
  const free = new Set(spare > 0 ? ofServers(view, pids).slice(0, spare) : []);
  const others = pids.filter((pid) => !free.has(pid));
  const counted = others.length - helpers > limit ? others.filter((pid) => isLive(view, pid)) : others;
  return Math.max(0, counted.length - helpers);
}

/** The relays, and all that is below them. */
function ofServers(view: InsideView, pids: string[]): string[] {
  const relays = pids.filter((pid) => isRelay(view.read(pid, 'cmdline') ?? ''));
  const parents = new Map(pids.map((pid) => [pid, String(sumFields(view.read(pid, 'status') ?? '', 'PPid'))]));
  const family = new Set(relays);
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family];
}

/** A process whose first thread has ended shows as a zombie while its other threads go on. */
function isLive(view: InsideView, pid: string): boolean {
  const status = view.read(pid, 'status');
  return status !== undefined && !(/^State:\s+[ZX]/m.test(status) && /^Threads:\s+[01]$/m.test(status));
}
