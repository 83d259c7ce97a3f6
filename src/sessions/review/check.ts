import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import type { Settings } from '../../config/settings.ts';
import { copyFiles } from '../../git/copy-files.ts';
import { openRepository } from '../../git/open-repository.ts';
import { findProject } from '../../git/project.ts';
import type { Store } from '../../git/store.ts';
import { worktreesLock } from '../../git/worktree-place.ts';
import { checkFolder, type Worktree } from '../../git/worktree.ts';
import { addWorktree, makeWorkspace, removeWorktree } from '../../git/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { runInSandbox } from './in-sandbox.ts';

export interface Check {
  command: string;
  commit: string;
  settings: Settings;
  onOutput?(data: Buffer): void;
}

/** Runs `setup` and `check` in a sandbox, on a checkout of the commit that is made for it and then removed. */
export async function runCheck(
  session: Session & { worktree: Worktree },
  env: Env,
  { repository }: Store,
  { command, commit, settings, onOutput }: Check,
): Promise<{ exitCode: number; output: string }> {
  const worktree = { ...session.worktree, path: checkFolder(session.worktree.path) };
  const remove = (): Promise<void> => removeWorktree(repository.commonDir, worktree.path);
  try {
    await withLock(worktreesLock(env), async () => {
      // A merge that was killed has left its checkout behind.
      await remove();
      await addWorktree(repository, worktree.path, ['--detach', commit], env);
    });
    const origin = findProject(worktree.origin).repository;
    if (origin) await copyFiles(await openRepository(origin, env), worktree.path, settings.copy_files);
    makeWorkspace(worktree);
    return await runInSandbox(session, env, { argv: ['sh', '-c', command], worktree, onOutput });
  } finally {
    await withLock(worktreesLock(env), remove);
  }
}
