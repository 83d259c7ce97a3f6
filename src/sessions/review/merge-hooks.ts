import type { Env } from '../../base/env.ts';
import type { Settings } from '../../config/settings.ts';
import { openStore, type Store } from '../../git/checkpoints/store.ts';
import type { Head } from '../../git/core/head.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { HOOK_SCRIPT } from '../../git/landing/hooked-commit.ts';
import type { Candidate } from '../../git/landing/land.ts';
import { worktreeRepository } from '../../git/worktrees/place.ts';
import type { Session } from '../../records/session.ts';
import { withCheckout } from './check.ts';
import { findHooks, runHooks } from './hooks.ts';

type BranchSession = Session & { worktree: Worktree };

// The commits that a merge itself makes pass through no `git commit`, so their hooks are run one by one.

/** Has `commit-msg` judge the message of a squash. Returns the message as the hook leaves it. */
export async function passCommitMsg(
  session: BranchSession,
  env: Env,
  store: Store,
  head: Head,
  message: string,
): Promise<string> {
  const hooks = findHooks(store, ['commit-msg'], env);
  if (hooks.files.length === 0) return message;
  const draft = { head, message, changed: [], removed: [] };
  return runHooks(session, env, store, { hooks, script: HOOK_SCRIPT, draft }, ({ result }) => result.toString());
}

/** Has `pre-merge-commit` judge a merge commit, in a checkout where that merge is staged. Returns warnings. */
export async function passPreMergeCommit(
  session: BranchSession,
  env: Env,
  store: Store,
  { candidate, tip, settings, signal }: { candidate: Candidate; tip: string; settings: Settings; signal?: AbortSignal },
): Promise<string[]> {
  const names = ['pre-merge-commit'];
  if (!candidate.isMergeCommit || findHooks(store, names, env).files.length === 0) return [];
  const head = { commit: candidate.onto, branch: session.worktree.base, merging: tip };
  const draft = { head, message: '', changed: [], removed: [] };
  return withCheckout(session, env, { commit: candidate.commit, settings }, async (worktree) => {
    const merged = await openStore(
      { ...session, worktree, dir: worktree.path },
      worktreeRepository(worktree.path, store.repository.commonDir),
      env,
    );
    // The branch may have changed or deleted the hook, and git too would run the merged one.
    const hooks = findHooks(merged, names, env);
    return runHooks(session, env, merged, { hooks, script: HOOK_SCRIPT, draft, signal }, ({ warnings }) => warnings);
  });
}
