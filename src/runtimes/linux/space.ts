import { statfsSync } from 'node:fs';
import { attempt } from './inside-view.ts';

/** How much of the file system around a path is in use. It is one system call. */
export function usedBytes(path: string): number {
  const stats = attempt(() => statfsSync(path));
  return stats ? (stats.blocks - stats.bfree) * stats.bsize : 0;
}
