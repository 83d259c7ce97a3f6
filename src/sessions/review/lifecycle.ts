import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { isAllInBase, readBaseFor } from '../../git/checkpoints/history.ts';
import { openStore, type Store, storeDir } from '../../git/checkpoints/store.ts';
import { entriesOf } from '../../git/core/git-folders.ts';
import { branchTip, checkoutOf } from '../../git/core/head.ts';
import { findProject } from '../../git/core/project.ts';
import type { OpenRepository } from '../../git/core/run.ts';
import { operationOn } from '../../git/core/under-way.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import { checkFolder, type Worktree } from '../../git/core/worktree.ts';
import { lossesIn } from '../../git/landing/losses.ts';
import { describeGone, followCarried } from '../../git/transfer/carried.ts';
import { adoptWorktree, copyHooks, fillWorktree, openOrigin, startWorktree } from '../../git/worktrees/make.ts';
import { worktreeLock, worktreeRepository, worktreesLock } from '../../git/worktrees/place.ts';
import { makeWorkspace, removeTree, removeWorktree } from '../../git/worktrees/worktrees.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import { withRepository } from '../../pipeline/stages/repository.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { useKeptSetup } from './kept-setup.ts';
import { repositoryOf } from './open.ts';

/** Makes the plan's worktree, if it has one that is not whole yet, and returns the plan to launch. */
export async function createWorktree(plan: Plan, env: Env, onProgress?: (text: string) => void): Promise<Plan> {
  const { worktree, project } = plan;
  if (!worktree || !project.repository) return plan;
  refuseTakenWorktree(plan, listSessions(env).sessions);
  const { commonDir, gitDir } = project.repository;
  const { isNew, warnings } = await withLock(worktreeLock(env, worktree.path), async () => {
    const { exists } = worktreeRepository(worktree.path, commonDir);
    if (exists && !isUnfinished(worktree.path)) return { isNew: false, warnings: await catchUp(plan, worktree, env) };
    const origin = await openOrigin(worktree, env);
    if (!exists) await withLock(worktreesLock(env), () => checkOutBranch(worktree, origin, env));
    const contents = { copy: plan.settings.copy_files, onProgress };
    return { isNew: true, warnings: await fillWorktree(worktree, origin, contents, env) };
  });
  if (worktreeRepository(worktree.path, commonDir).gitDir !== gitDir) {
    throw new SandmuxError(`${gitDir} belongs to another worktree`, 'Start the session again.');
  }
  makeWorkspace(worktree);
  const ready = isNew ? await useKeptSetup(plan, env, { mayKeep: true, onProgress }) : plan;
  return withWarnings(isSandboxed(ready) ? withRepository(ready, env) : ready, ...warnings);
}

/** Of two launches at once, only a call under the records' lock sees the other. */
export function refuseTakenWorktree({ id, worktree }: Plan, sessions: Session[]): void {
  const user = worktree && sessions.find((other) => other.id !== id && other.worktree?.path === worktree.path);
  if (!user) return;
  throw new SandmuxError(
    `the session ${user.name} already works on the branch ${worktree.branch}`,
    `Name another branch, or go there with \`sandmux attach ${user.name}\`.`,
  );
}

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

/** Hooks may have been installed since the worktree was made. The checkout that it came from need not be there. */
async function catchUp({ settings }: Plan, worktree: Worktree, env: Env): Promise<string[]> {
  if (!findProject(worktree.origin).repository) return [];
  const origin = await openOrigin(worktree, env);
  await adoptWorktree(worktree, origin, settings.copy_files);
  await copyHooks(worktree, origin, env);
  return [];
}

async function checkOutBranch(worktree: Worktree, origin: OpenRepository, env: Env): Promise<void> {
  const { branch, base } = worktree;
  const start = (await branchTip(origin, branch)) ? [branch] : ['--no-track', '-b', branch, `refs/heads/${base}`];
  await startWorktree(worktree, origin, start, env);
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
