import { join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { bind, isWritable, makeReadOnly } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import { subfolders, usesLfs } from '../../git/core/git-folders.ts';
import type { Repository } from '../../git/core/project.ts';
import { entryAt } from '../../git/core/small-file.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { findProtectedFolders } from '../../git/protection/folders.ts';
import { protectedPaths, protectPaths, warnOnce } from '../../git/protection/paths.ts';
import { NEW_PACKED_REFS, privateGitFolder, SHARED_GIT_FOLDER } from '../../git/protection/private-git-folder.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withHooks, withHuskyCopy } from '../git-hooks.ts';
import { withGitSettings, withWorkingGit } from '../git-inside.ts';
import { type Plan, type Stage, withLeftOut, withMounts } from '../plan.ts';

/** What a commit in a linked worktree writes, of all that the repository's worktrees share. */
const SHARED_DATA = ['objects', 'refs', 'logs', 'reftable', 'lfs', 'rr-cache'];

/** Shows the repository around the workspace, and keeps read-only what the host will later run. */
export const protectRepository: Stage = async (start, { env }) => {
  if (!isSandboxed(start)) return start;
  const { protectedFolders, unsearched } = findProtectedFolders(start);
  const plan = await withWorkingGit(
    withRepository(withLeftOut({ ...start, protectedFolders }, ...unsearched), env),
    env,
  );
  return plan.worktree && !entryAt(plan.worktree.path) ? withPredictedPaths(plan, plan.worktree, env) : plan;
};

/** It adds only what is missing, so it can be applied again once a worktree has been made. */
export function withRepository(start: Plan, env: Env): Plan {
  const { repository, disowned } = start.project;
  let plan = repository ? mountRepository(start, repository) : start;
  if (disowned) plan = warnOnce(plan, foreignGitFileWarning(disowned));
  plan = protectPaths(plan, env);
  if (!repository) return plan;
  return withHuskyCopy(plan.settings.git === 'read-write' ? withHooks(plan, repository, env) : plan, repository, env);
}

/** A worktree that is not made yet will have its own git files, and the protected files that its branch has. */
async function withPredictedPaths(plan: Plan, worktree: Worktree, env: Env): Promise<Plan> {
  const { predictEntries } = await import('../../git/worktrees/choose.ts');
  const candidates = protectedPaths(plan, env).filter((path) => isWritable(plan, path));
  const gitDir = plan.project.repository?.gitDir ?? '';
  const gitFiles = [join(worktree.path, '.git'), ...['commondir', 'gitdir'].map((name) => join(gitDir, name))];
  const foreseen = [
    ...candidates.filter((path) => gitFiles.includes(path)),
    ...(await predictEntries(worktree, candidates, env)),
  ];
  return foreseen.reduce((next, path) => (contains(path, plan.dir) ? next : makeReadOnly(next, path)), plan);
}

function mountRepository(plan: Plan, repository: Repository): Plan {
  const { checkout, gitDir, commonDir } = repository;
  const writable = plan.settings.git === 'read-write';
  const shown = checkout === plan.dir ? plan : bind(plan, checkout, false);
  return gitDir === commonDir || !writable ? bind(shown, commonDir, writable) : mountSharedFolder(shown, repository);
}

/** For a linked worktree that may commit; see `private-git-folder.ts`. */
function mountSharedFolder(start: Plan, { checkout, gitDir, commonDir }: Repository): Plan {
  const source = privateGitFolder(start.runDir);
  if (start.mounts.some((mount) => mount.source === source)) return start;
  const lfs = join(commonDir, 'lfs');
  const needed = !entryAt(lfs) && usesLfs(start.worktree?.origin ?? checkout, commonDir) ? [lfs] : [];
  const folders = new Set([...subfolders(commonDir), ...needed, join(commonDir, 'worktrees')]);
  const plan = withMounts(
    // This pins the folders above it, where they are writable.
    bind(start, commonDir, false),
    { source, target: commonDir, writable: true },
    { source: join(source, NEW_PACKED_REFS), target: join(commonDir, NEW_PACKED_REFS), writable: false },
    { source: commonDir, target: SHARED_GIT_FOLDER, writable: false },
    ...[...folders].map((dir) => ({
      source: dir,
      target: dir,
      writable: SHARED_DATA.includes(relative(commonDir, dir)),
    })),
    { source: gitDir, target: gitDir, writable: true },
  );
  const missingFolders = [...(plan.missingFolders ?? []), ...needed];
  return withGitSettings({ ...plan, missingFolders }, { 'gc.auto': '0' });
}

function foreignGitFileWarning(entry: string): string {
  return (
    `${entry} leads to a repository that does not lead back to it, so it is ignored. ` +
    'If you made it, run `git worktree repair` or `git config core.worktree "$PWD"` there.'
  );
}
