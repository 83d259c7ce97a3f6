import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Stage } from '../plan.ts';

/** Moves the launch into a worktree of its own. It only decides: the worktree is made when the launch goes ahead. */
export const useWorktree: Stage = async (plan, { request, previous, env }) => {
  const branch = previous?.worktree?.branch ?? request.worktree;
  if (branch === undefined) return plan;
  const { root, repository } = plan.project;
  if (!repository) {
    throw new UsageError(
      `a worktree needs a git repository, and ${plan.dir} is not in a checkout of one`,
      'Run `git init` and commit something, or leave out --worktree. For a bare repository, start in one of its worktrees.',
    );
  }
  const [{ chooseWorktree }, { worktreeRepository }, { checkCopyPatterns }] = await Promise.all([
    import('../../git/choose-worktree.ts'),
    import('../../git/worktree-place.ts'),
    import('../../git/copy-files.ts'),
  ]);
  checkCopyPatterns(plan.settings.copy_files);
  const worktree = previous?.worktree ?? (await chooseWorktree({ root, dir: plan.dir, branch }, repository, env));
  const { exists: _exists, ...own } = worktreeRepository(worktree.path, repository.commonDir);
  return { ...plan, worktree, dir: join(worktree.path, worktree.subfolder), project: { root, repository: own } };
};
