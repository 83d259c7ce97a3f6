import { relative } from 'node:path';
import { entryAt } from '../../git/small-file.ts';
import { isSandboxed } from '../../pipeline/plan.ts';
import { gitControls, protectedPaths, writableMountOf } from '../../pipeline/protected-paths.ts';
import type { Feature } from '../feature.ts';
import { guardGitFolder } from './git-guard.ts';
import { newGitEntries } from './new-git.ts';

/** How many folders are searched for a new `.git`. `run` waits for the search, so it is given less. */
const SEARCHED_FOLDERS = { window: 20_000, inline: 300 };

/** Tells the user when something appears in the workspace that the host would run, and that no mount could cover. */
export const workspace: Feature = (session) => {
  const { plan, env } = session;
  if (!isSandboxed(plan)) return undefined;
  const startedAt = Date.now();
  const controls = gitControls(plan).filter((path) => writableMountOf(plan, path));
  const stopGuard = guardGitFolder(controls, (text) => session.warn(text));
  const exposed = protectedPaths(plan, env).filter((path) => writableMountOf(plan, path) && !controls.includes(path));
  const before = new Map(exposed.map((path) => [path, identityOf(path)]));
  const told = new Set<string>();

  const look = async (): Promise<void> => {
    const limit = session.name === undefined ? SEARCHED_FOLDERS.inline : SEARCHED_FOLDERS.window;
    const repositories = writableMountOf(plan, plan.dir) ? await newGitEntries(plan.dir, startedAt, limit) : [];
    const changed = exposed.filter((path) => entryAt(path) && identityOf(path) !== before.get(path));
    for (const path of [...changed, ...repositories]) {
      if (!told.has(path)) session.warn(warning(relative(plan.dir, path), before.get(path) ? 'replaced' : 'created'));
      told.add(path);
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

function identityOf(path: string): string | undefined {
  const stat = entryAt(path);
  return stat && `${stat.ino}:${stat.isDirectory() ? stat.birthtimeMs : stat.ctimeMs}`;
}

function warning(path: string, verb: string): string {
  return `${path} was ${verb} during this session. Programs on the host run what it says, so read it before they do.`;
}
