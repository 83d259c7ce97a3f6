import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { branchTip } from '../../git/core/head.ts';
import { findProject } from '../../git/core/project.ts';
import type { OpenRepository } from '../../git/core/run.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { adoptWorktree, copyHooks, fillWorktree, openOrigin, startWorktree } from '../../git/worktrees/make.ts';
import { worktreeLock, worktreeRepository, worktreesLock } from '../../git/worktrees/place.ts';
import { makeWorkspace } from '../../git/worktrees/worktrees.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import { withRepository } from '../../pipeline/stages/repository.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { useKeptSetup } from './kept-setup.ts';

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
