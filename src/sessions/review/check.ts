import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import { SandmuxError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { Settings } from '../../config/settings.ts';
import { isMidTurn, listCheckpoints } from '../../git/checkpoints/checkpoints.ts';
import { changedNames } from '../../git/checkpoints/diff.ts';
import { knownTo } from '../../git/checkpoints/known-files.ts';
import { stageAll } from '../../git/checkpoints/staging.ts';
import { checkNote, type CheckResult } from '../../git/checkpoints/standing.ts';
import { type Store, storeDir } from '../../git/checkpoints/store.ts';
import { checkFolder, type Worktree } from '../../git/core/worktree.ts';
import { makeWorktree, openOrigin } from '../../git/worktrees/make.ts';
import { worktreesLock } from '../../git/worktrees/place.ts';
import { makeWorkspace, removeWorktree } from '../../git/worktrees/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { runInSandbox, tailOf } from './in-sandbox.ts';
import { isFarOff, openSessionStore, refresh, repositoryOf, settingsOf, settle } from './open.ts';

export type { CheckResult };

interface Check {
  command: string;
  commit: string;
  settings: Settings;
  signal?: AbortSignal;
  onOutput?(data: Buffer): void;
}

const PROMPT_LINES = 60;

/**
 * Runs `check` in a sandbox on the session's own files, as its agent would, and stores the result. Outside a git
 * repository nothing can tell when the files change, so there the result is only returned.
 */
export async function checkSession(
  session: Session,
  env: Env,
  { signal, onOutput }: Pick<Check, 'signal' | 'onOutput'> = {},
): Promise<CheckResult> {
  const command = settingsOf(session, env).check;
  if (!command) {
    throw new SandmuxError(
      `no check is set for ${session.name}`,
      'Put a command such as check = "npm test" under [sandbox] in the project\'s sandbox.toml.',
    );
  }
  const run = async (): Promise<CheckResult> => {
    const ran = await runInSandbox(session, env, { argv: ['sh', '-c', command], signal, onOutput });
    signal?.throwIfAborted();
    return checkResult(command, ran);
  };
  if (!session.worktree && !repositoryOf(session)) return run();
  const store = await openSessionStore(session, env);
  await settle(session);
  const [before, turn] = [await presentTree(store), turnMark(store)];
  const result = await run();
  const after = await presentTree(store);
  // A check may leave reports or caches that nothing ignores, and those must not void its own result.
  const onlyAdded = (await changedNames(store, { from: before, to: after }, '--diff-filter=a')).length === 0;
  const holdsAfter = onlyAdded && turnMark(store) === turn;
  checkNote.write(store.dir, { trees: holdsAfter ? [before, after] : [before], result });
  await refresh(session, env);
  return result;
}

/** The last result, if the session's state says that it still holds. */
export async function lastCheck(session: Session, env: Env): Promise<CheckResult | undefined> {
  const { id, site, state } = session;
  if (!state.check) return undefined;
  // `--until-check` runs at the site.
  if (site && !isFarOff(session)) return (await import('../site-work/exchange.ts')).fetchCheck(session, env);
  const result = checkNote.read(storeDir(env, id))?.result;
  return result?.outcome === state.check ? result : undefined;
}

export function checkResult(command: string, { exitCode, output }: { exitCode: number; output: string }): CheckResult {
  return { outcome: exitCode === 0 ? 'passed' : 'failed', command, exitCode, output, at: new Date().toISOString() };
}

export function checkFailurePrompt({ command, output }: CheckResult): string {
  return mendPrompt(`Your work fails this check: ${command}`, output);
}

/** Asks an agent to mend what made a command fail. */
export function mendPrompt(cause: string, output: string): string {
  const request = 'Please mend that. There is no need to commit. The output ends:';
  return printable([cause, request, '', tailOf(output, PROMPT_LINES)].join('\n'));
}

async function presentTree(store: Store): Promise<string> {
  return (await stageAll(store, 'normal', knownTo(store))).tree;
}

/** It changes when a turn begins or ends. */
function turnMark(store: Store): string {
  return `${listCheckpoints(store).findLast(({ kind }) => kind === 'turn')?.number} ${isMidTurn(store)}`;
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
