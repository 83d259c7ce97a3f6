import { type InsideView, sumFields } from './inside-view.ts';
import { usedBytes } from './space.ts';

/** The megabytes that the kernel could not drop: the processes' own memory, and the files on the RAM disks. */
export function measureMemory(view: InsideView, limitMb: number): number {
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
