import { basename, dirname, join, relative } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { isWritable } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import { entriesOf } from '../core/git-folders.ts';
import { entryAt } from '../core/small-file.ts';
import { guardGitFolder } from './guard.ts';
import { gitControls, protectedPaths, type Workspace } from './paths.ts';

const ADVICE = 'Programs on the host run what it says, so read it before they do.';

interface Watcher {
  look(): Promise<void>;
  stop(): void;
}

/** Warns when something that the host would run has got past the read-only mounts. `limit` bounds the folders searched. */
export function watchProtectedPaths(plan: Workspace, env: Env, limit: number, warn: (text: string) => void): Watcher {
  const startedAt = Date.now();
  const unmounted = gitControls(plan, env).filter((path) => isWritable(plan, path));
  const stopGuard = guardGitFolder(unmounted, warn);
  const checks = protectedPaths(plan, env)
    .filter((path) => isWritable(plan, dirname(path)) && (entryAt(path) || !unmounted.includes(path)))
    .map((path) => watchFor(plan, path));
  const folders = (plan.protectedFolders ?? []).filter((folder) => isWritable(plan, folder));
  const searched = folders.filter((folder) => !folders.some((other) => other !== folder && contains(other, folder)));
  const told = new Set<string>();

  const look = async (): Promise<void> => {
    const repositories = (await Promise.all(searched.map((top) => newGitEntries(top, startedAt, limit)))).flat();
    const warnings = [...checks.flatMap((check) => check() ?? []), ...repositories.map((path) => created(plan, path))];
    for (const warning of warnings) {
      if (!told.has(warning)) warn(warning);
      told.add(warning);
    }
  };
  return { look, stop: stopGuard };
}

/** Returns a check that gives a warning once the path is no longer what it is now. */
function watchFor(plan: Workspace, path: string): () => string | undefined {
  const before = identityOf(path);
  return () => {
    if ([undefined, before].includes(identityOf(path))) return undefined;
    if (before === undefined) return created(plan, path);
    const replaced = `${relative(plan.dir, path)} was replaced during this session`;
    // The kernel takes a mount away when the host replaces the file under it, as `git config` and many editors do.
    return isWritable(plan, path)
      ? `${replaced}. ${ADVICE}`
      : `${replaced} from outside, which leaves it writable inside until a restart. ${ADVICE}`;
  };
}

/** A freed inode's number is soon used again, so the time of birth goes with it. */
function identityOf(path: string): string | undefined {
  const stat = entryAt(path);
  return stat && `${stat.ino}:${stat.birthtimeMs}`;
}

function created(plan: Workspace, path: string): string {
  return `${relative(plan.dir, path)} was created during this session. ${ADVICE}`;
}

/** The `.git` files and folders made since a time. It searches the shallowest folders first, up to a limit. */
async function newGitEntries(dir: string, since: number, limit: number): Promise<string[]> {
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
