// The site's side of remove.ts.
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { array, object, optional, void as nothing } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { dataDir } from '../../base/paths.ts';
import { storeDir } from '../../git/checkpoints/store.ts';
import { subfolders } from '../../git/core/git-folders.ts';
import { branchTip } from '../../git/core/head.ts';
import { entryAt, readSmallFile } from '../../git/core/small-file.ts';
import { type SiteFolders, siteFolders } from '../../git/transfer/site-folders.ts';
import { openSiteRepository, refsOnlyHere } from '../../git/transfer/site-repository.ts';
import { objectId, sharedRef } from '../../git/transfer/state.ts';
import { forgetFolderOf } from '../../git/worktrees/place.ts';
import { removeTree, removeWorktree } from '../../git/worktrees/worktrees.ts';
import { readSession } from '../../records/read.ts';
import { operation } from '../../sites/operation.ts';
import { text } from '../../sites/snapshot.ts';
import { removeSession } from '../remove.ts';
import { unsavedWork } from '../review/drop-work.ts';
import { type InProject, withProjectLock } from './receive.ts';

/** What removing the session would lose beside the commits of its branch, and the last of those. */
export const findLosses = operation(
  'find-losses',
  object({ losses: array(text), tip: optional(objectId) }),
  async ({ project }: InProject, { env, id }) => {
    const session = readSession(env, id);
    const folders = siteFolders(env, id, project);
    if (!session?.worktree || !isRepository(folders)) return { losses: [] };
    const { branch } = session.worktree;
    const repository = await openSiteRepository(folders, env);
    // They are lost with the repository, and nothing says whose they are.
    const others = hasOtherSessions(folders) ? [] : (await refsOnlyHere(repository)).filter((name) => name !== branch);
    const losses = [
      ...(await unsavedWork(session, env)),
      ...others.map((name) => `${name} (commits that are only there)`),
    ];
    return { losses, tip: await branchTip(repository, branch) };
  },
);

/** Removes all that the site has of the session, and the project with its last session. It can be repeated. */
export const removeAtSite = operation('remove', nothing(), async ({ project }: InProject, at) => {
  const { env, id } = at;
  const session = readSession(env, id);
  const folders = siteFolders(env, id, project);
  const branch = /^ref: (refs\/heads\/.+)/.exec(readSmallFile(join(folders.gitDir, 'HEAD')) ?? '')?.[1];
  if (session) await removeSession(session, env, { force: true });
  await removeTree(storeDir(env, id));
  await withProjectLock(env, project, async () => {
    await removeWorktree(folders.commonDir, folders.worktree);
    if (!hasOtherSessions(folders)) return removeProject(folders, env);
    const { git } = await openSiteRepository(folders, env);
    const own = session?.worktree ? `refs/heads/${session.worktree.branch}` : branch;
    for (const ref of [sharedRef(id), ...(own ? [own] : [])]) await git.text(['update-ref', '--no-deref', '-d', ref]);
  });
});

function isRepository({ commonDir }: SiteFolders): boolean {
  return entryAt(join(commonDir, 'HEAD')) !== undefined;
}

/** A session's folder is made before its first object arrives. */
function hasOtherSessions({ worktree }: SiteFolders): boolean {
  return subfolders(dirname(worktree)).some((dir) => dir !== worktree && /\/[0-9a-f]{12}$/.test(dir));
}

async function removeProject({ project, origin, worktree }: SiteFolders, env: Env): Promise<void> {
  await removeTree(project);
  forgetFolderOf(worktree, env);
  for (const home of subfolders(join(dataDir(env), 'homes'))) {
    if (basename(home).startsWith(`${basename(origin)}-`)) await removeTree(home);
  }
  // Each fails while another project, or another laptop, has files there.
  for (const dir of [dirname(project), dirname(dirname(project))]) await rmdir(dir).catch(() => undefined);
}
