import { dirname, relative } from 'node:path';
import { contains } from '../../../base/paths.ts';
import { entryAt } from '../../../git/core/small-file.ts';
import { type Plan } from '../../../pipeline/plan.ts';
import { gitControls, protectedPaths } from '../../../git/protection/paths.ts';
import { isWritable } from '../../../base/mounts.ts';
import { isSandboxed } from '../../../runtimes/traits.ts';
import type { Feature } from '../../core/feature.ts';
import { prepareGitFiles } from './git-files.ts';
import { guardGitFolder } from '../../../git/protection/guard.ts';
import { newGitEntries } from '../../../git/protection/new-git.ts';

/** How many folders are searched for a new `.git`. `run` waits for the search, so it is given less. */
const SEARCHED_FOLDERS = { window: 20_000, inline: 300 };
const ADVICE = 'Programs on the host run what it says, so read it before they do.';

/** Tells the user when something that the host would run has got past the read-only mounts. */
export const workspace: Feature = (session) => {
  const { plan, env } = session;
  if (!isSandboxed(plan)) return undefined;
  prepareGitFiles(plan);
  const startedAt = Date.now();
  const unmounted = gitControls(plan, env).filter((path) => isWritable(plan, path));
  const stopGuard = guardGitFolder(unmounted, (text) => session.warn(text));
  const checks = protectedPaths(plan, env)
    .filter((path) => isWritable(plan, dirname(path)) && (entryAt(path) || !unmounted.includes(path)))
    .map((path) => watchFor(plan, path));
  const folders = (plan.protectedFolders ?? []).filter((folder) => isWritable(plan, folder));
  const searched = folders.filter((folder) => !folders.some((other) => other !== folder && contains(other, folder)));
  const told = new Set<string>();

  const look = async (): Promise<void> => {
    const limit = session.name === undefined ? SEARCHED_FOLDERS.inline : SEARCHED_FOLDERS.window;
    const repositories = (await Promise.all(searched.map((top) => newGitEntries(top, startedAt, limit)))).flat();
    const warnings = [...checks.flatMap((check) => check() ?? []), ...repositories.map((path) => created(plan, path))];
    for (const warning of warnings) {
      if (!told.has(warning)) session.warn(warning);
      told.add(warning);
    }
  };
  session.events.on('status', (status) => {
    if (status === 'idle') void look();
  });
  return async () => {
    stopGuard();
    await look();
  };
};

/** Returns a check that gives a warning once the path is no longer what it is now. */
function watchFor(plan: Plan, path: string): () => string | undefined {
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

function created(plan: Plan, path: string): string {
  return `${relative(plan.dir, path)} was created during this session. ${ADVICE}`;
}
