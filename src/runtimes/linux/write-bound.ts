import { statSync } from 'node:fs';
import { attempt, type InsideView, sumFields, usedBytes } from './inside-view.ts';

interface Traffic {
  /** Changes whenever a process starts, ends, reads or writes. */
  signature: string;
  /** Bytes that the processes have sent toward a disk. */
  written: number;
}

/**
 * The most that a sandbox can have added to the disks, found without a walk: what their file systems have grown by
 * while it was doing anything, or what it wrote, if that is more. The first catches `fallocate`, and the second
 * catches writes that someone else's deletions hide.
 */
export class WriteBound {
  bytes = 0;
  /** One path on each file system, with its use at the last look. */
  private readonly used: Map<string, number>;
  private traffic: Traffic = { signature: '', written: 0 };
  private wasActive = true;

  constructor(places: string[]) {
    const byDevice = new Map(places.map((place) => [attempt(() => statSync(place).dev), place]));
    this.used = new Map([...byDevice.values()].map((place) => [place, usedBytes(place)]));
  }

  /** Without a view into the sandbox, all growth may be its own. */
  update(view: InsideView | undefined): void {
    const changes = [...this.used].map(([place, before]) => {
      const now = usedBytes(place);
      this.used.set(place, now);
      return now - before;
    });
    const grown = changes.reduce((sum, change) => sum + Math.max(0, change), 0);
    const traffic = view && readTraffic(view);
    const active = traffic?.signature !== this.traffic.signature;
    // A file system may show a write only after the writer has gone quiet.
    if (active || this.wasActive) this.bytes += Math.max(grown, (traffic?.written ?? 0) - this.traffic.written);
    this.wasActive = active;
    this.traffic = traffic ?? this.traffic;
  }
}

/** The counts of a process that has ended pass to its parent. There is no answer if a process hides its own. */
function readTraffic(view: InsideView): Traffic | undefined {
  const counts = view.pids().map((pid) => ({ pid, io: view.read(pid, 'io') }));
  if (counts.some(({ io }) => io === undefined)) return undefined;
  return {
    signature: counts.map(({ pid, io = '' }) => `${pid}:${sumFields(io, 'syscr', 'syscw', 'write_bytes')}`).join(),
    written: counts.reduce((sum, { io = '' }) => sum + sumFields(io, 'write_bytes'), 0),
  };
}
