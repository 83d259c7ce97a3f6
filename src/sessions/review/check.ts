import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import type { Settings } from '../../config/settings.ts';
import { checkFolder, type Worktree } from '../../git/core/worktree.ts';
import { makeWorktree, openOrigin } from '../../git/worktrees/make.ts';
import { worktreesLock } from '../../git/worktrees/place.ts';
import { makeWorkspace, removeWorktree } from '../../git/worktrees/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { runInSandbox } from './in-sandbox.ts';

interface Check {
  command: string;
  commit: string;
  settings: Settings;
  signal?: AbortSignal;
  onOutput?(data: Buffer): void;
}

/** Runs `setup` and `check` in a sandbox, on a checkout of the commit. */
export function runCheck(
  session: Session & { worktree: Worktree },
  env: Env,
  check: Check,
): Promise<{ exitCode: number; output: string }> {
  const { command, signal, onOutput } = check;
  return withCheckout(session, env, check, (worktree) =>
    runInSandbox(session, env, { argv: ['sh', '-c', command], worktree, signal, onOutput }),
  );
}

/** Makes a checkout of the commit for the work, and then removes it. */
export async function withCheckout<T>(
  session: Session & { worktree: Worktree },
  env: Env,
  { commit, settings }: Pick<Check, 'commit' | 'settings'>,
  work: (worktree: Worktree) => Promise<T>,
): Promise<T> {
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
    return await work(worktree);
  } finally {
    await withLock(worktreesLock(env), remove);
  }
}
