import type { Env } from '../../base/env.ts';
import { describeError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { isAllInBase, readBaseFor } from '../../git/checkpoints/history.ts';
import { openStore, type Store, storeDir } from '../../git/checkpoints/store.ts';
import { entriesOf } from '../../git/core/git-folders.ts';
import { branchTip, checkoutOf } from '../../git/core/head.ts';
import { findProject } from '../../git/core/project.ts';
import { operationOn } from '../../git/core/under-way.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import { checkFolder, type Worktree } from '../../git/core/worktree.ts';
import { lossesIn } from '../../git/landing/losses.ts';
import { describeGone, followCarried } from '../../git/transfer/carried.ts';
import { worktreesLock } from '../../git/worktrees/place.ts';
import { removeTree, removeWorktree } from '../../git/worktrees/worktrees.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { repositoryOf } from './open.ts';

/** What removing the session would lose, a line each. */
export async function unsavedWork(session: Session, env: Env, listed?: Session[]): Promise<string[]> {
  if (session.site) return (await import('../site-work/remove.ts')).unsavedAtSite(session, env);
  return unsavedFiles(session, env, listed);
}

/** That part of it which is on this machine. */
export async function unsavedFiles(session: Session, env: Env, listed?: Session[]): Promise<string[]> {
  const { worktree } = session;
  if (!worktree || entriesOf(worktree.path).length === 0 || isShared(session, env, listed)) return [];
  if (isUnfinished(worktree.path)) return [];
  const repository = repositoryOf(session);
  if (!repository) return [`${worktree.path} has files, and git can no longer tell which of them are saved`];
  return lossesIn(await openStore({ ...session, dir: worktree.path }, repository, env), worktree, env);
}

/** Removes the session's worktree and checkpoints. Returns what the user should know, such as a branch that stays. */
export async function dropWork(session: Session, env: Env, listed?: Session[]): Promise<string[]> {
  const { worktree } = session;
  const notes = worktree && !isShared(session, env, listed) ? await dropWorktree(session, worktree, env) : [];
  await removeTree(storeDir(env, session.id));
  return notes;
}

async function dropWorktree(session: Session, worktree: Worktree, env: Env): Promise<string[]> {
  const { origin, path } = worktree;
  const found = findProject(origin).repository ?? findProject(session.project).repository;
  const commonDir = (repositoryOf(session) ?? found)?.commonDir;
  await withLock(worktreesLock(env), async () => {
    for (const dir of [checkFolder(path), path]) await removeWorktree(commonDir, dir);
  });
  try {
    return found
      ? await dropBranch(await openStore({ ...session, dir: found.checkout }, found, env), worktree, env)
      : [];
  } catch (error) {
    // A repository that git cannot read must not make the session impossible to remove.
    return [`the branch ${worktree.branch} stays: ${describeError(error)}`];
  }
}

/** A branch goes only if it was made for the session and the base has all of it. */
async function dropBranch(store: Store, worktree: Worktree, env: Env): Promise<string[]> {
  const { branch, base, ownsBranch } = worktree;
  const { repository } = store;
  const tip = await branchTip(repository, branch);
  if (!tip) return [];
  if (!(await isAllInBase(store, tip))) return [`the branch ${branch} stays: it has commits that are not in ${base}`];
  const merged = await readBaseFor(store, tip);
  const { gone } = merged ? await followCarried(store, worktree, merged, env) : { gone: [] };
  if (gone.length > 0) return [`the branch ${branch} stays: ${describeGone(gone, merged?.carried ?? tip)}`];
  if (ownsBranch && !operationOn(repository, branch) && !(await checkoutOf(repository, branch))) {
    await repository.git.text(['update-ref', '--no-deref', '-d', `refs/heads/${branch}`, tip]);
  }
  return [];
}

function isShared({ id, worktree }: Session, env: Env, sessions = listSessions(env).sessions): boolean {
  return sessions.some((other) => other.id !== id && other.worktree?.path === worktree?.path);
}
