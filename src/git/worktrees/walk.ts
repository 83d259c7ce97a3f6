import { type Dirent, readdirSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { pathOf } from '../core/run.ts';

const LONGEST_PAUSE_MS = 10;

/**
 * Visits all that is below a folder, each folder before its entries, and follows no link. `visit` gets a raw name from
 * `top`, and returns `false` to stay out of a folder. It gives way often, since a supervisor relays keys on this thread.
 */
export async function walk(
  top: string,
  visit: (name: string, entry: Dirent) => boolean | void,
  below = '',
): Promise<void> {
  const queue = [below];
  let pausedAt = performance.now();
  for (const folder of queue) {
    for (const entry of entriesIn(top, folder)) {
      const name = folder ? `${folder}/${entry.name}` : entry.name;
      if (visit(name, entry) !== false && entry.isDirectory()) queue.push(name);
      if (performance.now() - pausedAt < LONGEST_PAUSE_MS) continue;
      await nextTick();
      pausedAt = performance.now();
    }
  }
}

/** With raw names. Unlike `entriesOf` it throws, because a copy must not pass over what it cannot read. */
export function entriesIn(top: string, folder: string): Dirent[] {
  return readdirSync(pathOf(top, folder), { encoding: 'latin1', withFileTypes: true });
}

/** Whether git could have it: a file, a link or a folder, and no repository. */
export function isOrdinary(entry: Dirent): boolean {
  return entry.name.toLowerCase() !== '.git' && (entry.isFile() || entry.isDirectory() || entry.isSymbolicLink());
}
