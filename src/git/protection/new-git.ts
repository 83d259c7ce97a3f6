import { basename, join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { entriesOf } from '../core/git-folders.ts';
import { entryAt } from '../core/small-file.ts';

/** The `.git` files and folders made since a time. It searches the shallowest folders first, up to a limit. */
export async function newGitEntries(dir: string, since: number, limit: number): Promise<string[]> {
  const found: string[] = [];
  const queue = [dir];
  for (const [index, folder] of queue.entries()) {
    if (index >= limit) break;
    // The supervisor relays keys on this thread.
    if (index % 20 === 19) await nextTick();
    if (basename(folder) === 'node_modules') continue;
    for (const entry of entriesOf(folder)) {
      if (entry.name === '.git') found.push(join(folder, entry.name));
      else if (entry.isDirectory()) queue.push(join(folder, entry.name));
    }
  }
  return found.filter((path) => madeAt(path) >= since);
}

function madeAt(path: string): number {
  const stat = entryAt(path);
  return stat ? stat.birthtimeMs || stat.ctimeMs : 0;
}
