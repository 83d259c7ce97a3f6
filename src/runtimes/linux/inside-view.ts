import { closeSync, constants, openSync, readdirSync, readFileSync, statfsSync } from 'node:fs';
import { contains } from '../../base/paths.ts';

/**
 * A sandbox's own /proc and RAM disks, seen from outside. Listing that /proc finds all its processes, however they
 * got in, at a cost that does not grow with the machine's. The folders are held open, so nothing can be put in their place.
 */
export class InsideView {
  /** Paths that lead to its writable RAM disks. */
  readonly ramDisks: string[];
  /** The same, by their paths inside. */
  readonly ramDisksByPath: Map<string, string>;
  /** A path that leads to its /proc. */
  readonly proc: string;
  private readonly descriptors: number[] = [];

  /** Throws where the sandbox cannot be seen into. `fromHost` are the targets of its mounts. */
  constructor(rootPid: number, fromHost: string[]) {
    const hold = (path: string): string => {
      const flags = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
      const descriptor = openSync(`/proc/${rootPid}/root${path}`, flags);
      this.descriptors.push(descriptor);
      return `/proc/self/fd/${descriptor}`;
    };
    this.proc = hold('/proc');
    const held = ownRamDisks(readFileSync(`/proc/${rootPid}/mountinfo`, 'utf8'))
      .filter((path) => !fromHost.some((target) => contains(target, path)))
      .flatMap((path) => attempt(() => [[path, hold(path)] as const]) ?? []);
    this.ramDisksByPath = new Map(held);
    this.ramDisks = held.map(([, outside]) => outside);
  }

  /** Process ids as the sandbox knows them. Threads are not listed. */
  pids(): string[] {
    return this.list('').filter((name) => /^\d+$/.test(name));
  }

  /** A file of a process, unless it has ended or will not show it. */
  read(pid: string, file: string): string | undefined {
    return attempt(() => readFileSync(`${this.proc}/${pid}/${file}`, 'latin1'));
  }

  /** Paths that lead to the files that a process has open. */
  openFiles(pid: string): string[] {
    return this.list(`${pid}/fd`).map((name) => `${this.proc}/${pid}/fd/${name}`);
  }

  close(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
  }

  private list(dir: string): string[] {
    return attempt(() => readdirSync(`${this.proc}/${dir}`)) ?? [];
  }
}

/** Adds up the named numbers of a file such as `status` or `io`. */
export function sumFields(text: string, ...names: string[]): number {
  return names.reduce((sum, name) => sum + Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0), 0);
}

/** What is looked at here can vanish at any moment. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The mount points of writable tmpfs mounts that show a whole file system, each file system once. */
function ownRamDisks(mountinfo: string): string[] {
  const found = mountinfo.matchAll(/^\d+ \d+ (\S+) \/ (\/\S*) rw\b.* - tmpfs /gm);
  const byDevice = new Map([...found].map(([, device, path = '']) => [device, path]));
  return [...byDevice.values()].map((path) => (path === '/' ? '/.' : path));
}

/** How much of the file system around a path is in use. It is one system call. */
export function usedBytes(path: string): number {
  const stats = attempt(() => statfsSync(path));
  return stats ? (stats.blocks - stats.bfree) * stats.bsize : 0;
}
