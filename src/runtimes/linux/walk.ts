import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../../base/errors.ts';

const TURN_MS = 4;
const SLASH = Buffer.from('/');

/** Space on the disk, in bytes, so a sparse file counts for what it holds and a file with several names once. */
export class TreeSize {
  total = 0;
  /** The part of the total that has changed since the session began. */
  changed = 0;
  /** Set when a folder that changed could not be read, so that it may hide any amount. */
  incomplete = false;
  private readonly counted = new Set<string>();

  constructor(private readonly sinceMs: number) {}

  add(stats: Stats): void {
    if (stats.nlink !== 1 && !stats.isDirectory()) {
      const identity = `${stats.dev}:${stats.ino}`;
      if (this.counted.has(identity)) return;
      this.counted.add(identity);
    }
    this.total += stats.blocks * 512;
    if (stats.ctimeMs >= this.sinceMs) this.changed += stats.blocks * 512;
  }

  /** Adds whole trees, following no link. It works in short turns, so that the session's terminal does not stall. */
  async walk(roots: string[], signal?: AbortSignal): Promise<void> {
    // Names are bytes, and need not be UTF-8.
    const pending = roots.map((root) => Buffer.from(root));
    let turnEnds = 0;
    for (let path = pending.pop(); path && !signal?.aborted; path = pending.pop()) {
      this.visit(path, pending);
      if (performance.now() < turnEnds) continue;
      await breathe();
      turnEnds = performance.now() + TURN_MS;
    }
  }

  private visit(path: Buffer, pending: Buffer[]): void {
    let stats: Stats | undefined;
    try {
      stats = lstatSync(path, { throwIfNoEntry: false });
      if (stats) this.add(stats);
      if (!stats?.isDirectory()) return;
      for (const name of readdirSync(path, 'buffer')) pending.push(Buffer.concat([path, SLASH, name]));
    } catch (error) {
      const vanished = errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
      if (!vanished && (!stats || stats.ctimeMs >= this.sinceMs)) this.incomplete = true;
    }
  }
}
