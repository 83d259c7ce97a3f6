import { relative } from 'node:path';
import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { branchTip, checkoutOf, readHead } from './head.ts';
import { openRepository, type OpenRepository } from './open-repository.ts';
import type { Repository } from './project.ts';
import { worktreePath } from './worktree-place.ts';
import type { Worktree } from './worktree.ts';

/** Decides where a branch's worktree goes and what its base is. It changes nothing. */
export async function chooseWorktree(
  { root, dir, branch }: { root: string; dir: string; branch: string },
  found: Repository,
  env: Env,
): Promise<Worktree> {
  const repository = await openRepository(found, env);
  await checkName(repository, branch);
  const [head, tip, holder] = await Promise.all([
    readHead(repository),
    branchTip(repository, branch),
    checkoutOf(repository, branch),
  ]);
  if (!head.commit) throw new UsageError(`${root} has no commit yet to start a worktree from`, 'Commit something first.');
  if (!head.branch) {
    throw new UsageError(
      `${found.checkout} is on no branch, so the worktree would have none to be merged into`,
      'Switch to a branch first, such as with `git switch main`.',
    );
  }
  const path = worktreePath(env, root, branch);
  if (branch === head.branch || (holder && holder !== path)) {
    throw new UsageError(
      `the branch ${branch} is checked out in ${holder ?? found.checkout}`,
      'Name another branch, or start the session in that folder without --worktree.',
    );
  }
  const origin = found.checkout;
  return { path, branch, base: head.branch, origin, subfolder: relative(origin, dir), ownsBranch: !tip };
}

/** Those of the paths, from the top of the checkout, that a new worktree will have as plain files or folders. */
export async function foreseeEntries(worktree: Worktree, from: Repository, paths: string[], env: Env): Promise<string[]> {
  const repository = await openRepository(from, env);
  const start = (await branchTip(repository, worktree.branch)) ?? (await branchTip(repository, worktree.base));
  if (!start || paths.length === 0) return [];
  const entries = (await repository.git.text(['ls-tree', '-z', start, '--', ...paths])).split('\0');
  return entries.flatMap((entry) => /^(?:100|040)\d+ [^\t]+\t(.*)/s.exec(entry)?.[1] ?? []);
}

async function checkName({ git }: OpenRepository, branch: string): Promise<void> {
  const isWellFormed = !/^(-|HEAD$|@$)|\0/.test(branch) && (await git.ask(['check-ref-format', `refs/heads/${branch}`]));
  if (isWellFormed === '') return;
  throw new UsageError(
    `${JSON.stringify(branch)} cannot be the name of a branch`,
    'Use letters, digits, dashes and slashes, such as fix/login.',
  );
}
