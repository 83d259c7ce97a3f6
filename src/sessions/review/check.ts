import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import type { Settings } from '../../config/settings.ts';
import { makeWorktree, openOrigin } from '../../git/make-worktree.ts';
import { worktreesLock } from '../../git/worktree-place.ts';
import { checkFolder, type Worktree } from '../../git/worktree.ts';
import { makeWorkspace, removeWorktree } from '../../git/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { runInSandbox } from './in-sandbox.ts';

export interface Check {
  command: string;
  commit: string;
  settings: Settings;
  signal?: AbortSignal;
  onOutput?(data: Buffer): void;
}

/** Runs `setup` and `check` in a sandbox, on a checkout of the commit that is made for it and then removed. */
export async function runCheck(
  session: Session & { worktree: Worktree },
  env: Env,
  { command, commit, settings, signal, onOutput }: Check,
): Promise<{ exitCode: number; output: string }> {
  const worktree = { ...session.worktree, path: checkFolder(session.worktree.path) };
  const origin = await openOrigin(worktree, env);
  const remove = (): Promise<void> => removeWorktree(origin.commonDir, worktree.path);
  try {
    await withLock(worktreesLock(env), async () => {
      // A merge that was killed has left its checkout behind.
      await remove();
      await makeWorktree(worktree, origin, { start: ['--detach', commit], copy: settings.copy_files }, env);
    });
    makeWorkspace(worktree);
    return await runInSandbox(session, env, { argv: ['sh', '-c', command], worktree, signal, onOutput });
  } finally {
    await withLock(worktreesLock(env), remove);
  }
}
