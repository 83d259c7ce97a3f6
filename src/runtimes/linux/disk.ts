import { statSync } from 'node:fs';
import { contains } from '../../base/paths.ts';
import { attempt, type InsideView, usedBytes } from './inside-view.ts';
import { TreeSize } from './walk.ts';
import { WriteBound } from './write-bound.ts';

const MEGABYTE = 2 ** 20;
/** File times come from a coarser clock than `Date.now`. */
const CLOCK_SLACK_MS = 20;
/** After a walk, this many times its length passes before the next: fewer where the limit may have been reached. */
const REST = { nearLimit: 2, otherwise: 50 };

/** How much a session has added to its writable places. It walks them only when enough may have been written to matter. */
export class DiskMeter {
  /** How many walks there have been. */
  walks = 0;
  /** Whether the last measurement found a megabyte or more that may be new. */
  growing = false;
  private readonly roots: string[];
  private readonly bound: WriteBound;
  private readonly sinceMs = Date.now() - CLOCK_SLACK_MS;
  private readonly stopped = new AbortController();
  /** Below zero where it has deleted more than it wrote. */
  private added = 0;
  private last: { total?: number; bound: number; endedAt: number; tookMs: number } = {
    bound: 0,
    endedAt: 0,
    tookMs: 0,
  };
  private walking = false;

  /** Made before the sandbox starts, from the host's paths of its writable mounts. */
  constructor(places: string[]) {
    const unique = [...new Set(places)];
    this.roots = unique.filter((place) => !unique.some((other) => other !== place && contains(other, place)));
    this.bound = new WriteBound(unique);
  }

  /** The megabytes added, as far as is known. Where it starts a walk, `onWalked` is called once the figure is newer. */
  measure(view: InsideView | undefined, limitMb: number, onWalked: () => void): number {
    const before = this.bound.bytes;
    this.bound.update(view);
    this.growing = this.bound.bytes - before >= MEGABYTE;
    const inRam = view?.ramDisks.reduce((sum, path) => sum + usedBytes(path), 0) ?? 0;
    if (!this.walking && this.isWalkDue(limitMb * MEGABYTE, inRam)) void this.walk(view).then(onWalked);
    return Math.max(0, inRam + this.added) / MEGABYTE;
  }

  close(): void {
    this.stopped.abort();
  }

  private isWalkDue(limit: number, inRam: number): boolean {
    const unseen = this.bound.bytes - this.last.bound;
    const rested = (times: number): boolean => performance.now() - this.last.endedAt >= times * this.last.tookMs;
    if (unseen > 0 && inRam + this.added + unseen > limit) return rested(REST.nearLimit);
    return unseen > limit / 20 && rested(REST.otherwise);
  }

  private async walk(view: InsideView | undefined): Promise<void> {
    this.walking = true;
    const began = performance.now();
    const bound = this.bound.bytes;
    const size = new TreeSize(this.sinceMs);
    await size.walk(this.roots, this.stopped.signal);
    if (this.stopped.signal.aborted) return;
    if (view) this.addDeletedFiles(view, size);
    this.bound.update(view);
    // There was no walk at the start, so the first takes all that has changed since as new.
    const grown = this.last.total === undefined ? size.changed : size.total - this.last.total;
    // Growth beyond what this session can have written is someone else's.
    this.added += Math.min(size.incomplete ? Infinity : grown, this.bound.bytes - this.last.bound);
    this.last = { total: size.total, bound, endedAt: performance.now(), tookMs: performance.now() - began };
    this.walks += 1;
    this.walking = false;
  }

  /** A file that was deleted while open has no name to find, and still takes its space. */
  private addDeletedFiles(view: InsideView, size: TreeSize): void {
    const devices = this.roots.map((root) => attempt(() => statSync(root).dev));
    for (const file of view.pids().flatMap((pid) => view.openFiles(pid))) {
      const stats = attempt(() => statSync(file));
      if (stats?.isFile() && stats.nlink === 0 && devices.includes(stats.dev)) size.add(stats);
    }
  }
}
