import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { contains, realPath, userHome } from '../../base/paths.ts';
import { defaultWorktreeDir, worktreeRepository } from '../../git/worktrees/place.ts';
import type { Plan, Stage } from '../plan.ts';

/** Moves the launch into a worktree of its own. It only decides: the worktree is made when the launch goes ahead. */
export const useWorktree: Stage = async (plan, { request, previous, worktree: chosen, env }) => {
  const branch = previous?.worktree?.branch ?? request.worktree;
  if (branch === undefined) return plan;
  const { root, repository } = plan.project;
  if (!repository) {
    throw new UsageError(
      `a worktree needs a git repository, and ${plan.dir} is not in a checkout of one`,
      'Run `git init` and commit something, or leave out --worktree. For a bare repository, start in one of its worktrees.',
    );
  }
  const [{ chooseWorktree }, { checkCopyPatterns }] = await Promise.all([
    import('../../git/worktrees/choose.ts'),
    import('../../git/worktrees/copy-files.ts'),
  ]);
  checkCopyPatterns(plan.settings.copy_files);
  const worktree =
    previous?.worktree ??
    chosen ??
    (await chooseWorktree(
      { root, dir: plan.dir, branch, worktreeDir: checkedWorktreeDir(plan, env) },
      repository,
      env,
    ));
  const { exists: _exists, ...own } = worktreeRepository(worktree.path, repository.commonDir);
  return { ...plan, worktree, dir: join(worktree.path, worktree.subfolder), project: { root, repository: own } };
};

function checkedWorktreeDir({ worktreeDir, project }: Plan, env: Env): string {
  const dir = worktreeDir ?? defaultWorktreeDir(env);
  const refuse = (why: string): never => {
    throw new UsageError(
      `worktrees cannot go in ${dir}: ${why}`,
      'Set worktree_dir to a folder of its own, such as "~/worktrees".',
    );
  };
  if (contains(dir, realPath(userHome(env)))) refuse('that folder is hidden from sandboxes, and it holds your home');
  if ([project.root, project.repository?.checkout].some((top) => top && contains(top, dir))) {
    refuse('it is inside the project, whose other sessions could change them');
  }
  return dir;
}
