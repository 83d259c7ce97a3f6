import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { contains, dataDir, realPath, runDirsOf } from '../base/paths.ts';
import { subfolders } from '../git/core/git-folders.ts';
import { entryAt } from '../git/core/small-file.ts';
import { allResults, type KeptResult } from '../git/worktrees/setup-results/store.ts';
import { removeTree } from '../git/worktrees/worktrees.ts';
import { homeIdentity } from '../pipeline/setup-key.ts';
import { listSessions } from '../records/list.ts';
import type { Session } from '../records/session.ts';
import { readLaunchSummary } from './launch-summary.ts';

/** Downloads in a sandbox's home. The rest of it has settings and conversations. */
const HOME_CACHES = ['.cache', '.npm'];

export interface Cache {
  path: string;
  reason: string;
}

/** The caches that no session would use once those with these ids are gone. Each comes back when it is needed. */
export function unusedCaches(env: Env, going: string[] = []): Cache[] {
  const { sessions, problems } = listSessions(env);
  const staying = sessions.filter(({ id }) => !going.includes(id));
  // Nothing tells what a `run`, a launch under way or an unreadable record uses.
  const isKnown = (runDir: string): boolean => sessions.some(({ id, state }) => runDir.endsWith(id) && state.launched);
  if (problems.length > 0 || !subfolders(runDirsOf(env)).every(isKnown)) return [];
  const isWanted = ({ dir }: KeptResult): boolean =>
    staying.some(({ worktree }) => worktree && contains(dirname(worktree.path), dir));
  const results = allResults(env);
  const used = new Set(staying.flatMap((session) => mountsOf(session, env)));
  // A kept result may need what `setup` downloaded into its home.
  const needed = new Set(results.filter(isWanted).map(({ home }) => home));
  const downloads = subfolders(join(realPath(dataDir(env)), 'homes'))
    .map((folder) => join(folder, 'home'))
    .filter((home) => !used.has(home) && !needed.has(homeIdentity({ homePlan: { dir: home } })))
    .flatMap((home) => HOME_CACHES.map((name) => join(home, name)))
    .filter((path) => entryAt(path)?.isDirectory());
  return [
    ...results
      .filter((result) => !isWanted(result))
      .map(({ dir }) => ({ path: dir, reason: 'a result of setup for a project with no worktree session' })),
    ...downloads.map((path) => ({ path, reason: 'downloads in a home that no session has' })),
  ];
}

/** It is moved first, so that no launch finds half of it. */
export async function removeCache(path: string): Promise<void> {
  const dropped = `${path}.dropped`;
  await removeTree(dropped);
  renameSync(path, dropped);
  await removeTree(dropped);
}

function mountsOf(session: Session, env: Env): string[] {
  return readLaunchSummary(session, env)?.mounts.map(({ source }) => source) ?? [];
}
