import { join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { branchTip, checkoutOf, readHead } from '../core/head.ts';
import { openRepository } from '../core/open-repository.ts';
import { findProject, type Repository } from '../core/project.ts';
import type { OpenRepository } from '../core/run.ts';
import { refuseOperationOn, refuseUnderWay } from '../core/under-way.ts';
import type { Worktree } from '../core/worktree.ts';
import { isOwnWorktree, worktreePath } from './place.ts';

/** Decides where a branch's worktree goes and what its base is. It changes nothing. */
export async function chooseWorktree(
  { root, dir, branch, worktreeDir }: { root: string; dir: string; branch: string; worktreeDir: string },
  found: Repository,
  env: Env,
): Promise<Worktree> {
  const repository = await openRepository(found, env);
  await checkName(repository, branch);
  refuseOperationOn(found, branch);
  const [head, tip, holder] = await Promise.all([
    readHead(repository),
    branchTip(repository, branch),
    checkoutOf(repository, branch),
  ]);
  if (!head.commit)
    throw new UsageError(`${root} has no commit yet to start a worktree from`, 'Commit something first.');
  if (!head.branch) {
    await refuseUnderWay(found);
    throw new UsageError(
      `${found.checkout} is on no branch, so the worktree would have none to be merged into`,
      'Switch to a branch first, such as with `git switch main`.',
    );
  }
  const path = holder && isOwnWorktree(holder, branch, env) ? holder : worktreePath(worktreeDir, root, branch);
  if (branch === head.branch || (holder && holder !== path)) {
    throw new UsageError(
      `the branch ${branch} is checked out in ${holder ?? found.checkout}`,
      'Name another branch, or start the session in that folder without --worktree.',
    );
  }
  const origin = found.checkout;
  return { path, branch, base: head.branch, origin, subfolder: relative(origin, dir), ownsBranch: !tip };
}

/** Those of the paths that a worktree will have as plain files or folders, once it is made. */
export async function predictEntries(
  { path, origin, branch, base }: Worktree,
  paths: string[],
  env: Env,
): Promise<string[]> {
  const found = findProject(origin).repository;
  const names = paths.filter((each) => each !== path && contains(path, each)).map((each) => relative(path, each));
  if (!found || names.length === 0) return [];
  const repository = await openRepository(found, env);
  const start = (await branchTip(repository, branch)) ?? (await branchTip(repository, base));
  const entries = start ? (await repository.git.text(['ls-tree', '-z', start, '--', ...names])).split('\0') : [];
  return entries
    .flatMap((entry) => /^(?:100|040)\d+ [^\t]+\t(.*)/s.exec(entry)?.[1] ?? [])
    .map((name) => join(path, name));
}

async function checkName({ git }: OpenRepository, branch: string): Promise<void> {
  const isWellFormed =
    !/^(-|HEAD$|@$)|\0/.test(branch) && (await git.ask(['check-ref-format', `refs/heads/${branch}`]));
  if (isWellFormed === '') return;
  throw new UsageError(
    `${JSON.stringify(branch)} cannot be the name of a branch`,
    'Use letters, digits, dashes and slashes, such as fix/login.',
  );
}
