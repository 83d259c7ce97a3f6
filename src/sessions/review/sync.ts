import { withLock } from '../../base/lock.ts';
import { readBaseFor } from '../../git/checkpoints/history.ts';
import { mergeLock, type Store } from '../../git/checkpoints/store.ts';
import { countBehind } from '../../git/checkpoints/survey.ts';
import { readHead } from '../../git/core/head.ts';
import { bringInBase, type SyncOutcome } from '../../git/landing/sync.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import type { Caller } from '../start.ts';
import { refuseUnfilled } from './commit.ts';
import { askToMend, describeFailure } from './mend.ts';
import type { BranchSession } from './merge.ts';
import { openSessionStore, refresh, settle } from './open.ts';
import { refuseUnfinished } from './unfinished.ts';

export interface SyncOptions {
  /** Writes a conflict to the files, and asks the agent to resolve it. */
  mend?: boolean;
  /** Syncs a session that is in a turn or has prompts queued. */
  force?: boolean;
}

/** `asked` says what has become of a conflict that was sent to the agent. */
export type SyncResult = SyncOutcome & { asked?: string };

/** Brings the base's new commits into the session's worktree, and keeps its uncommitted work. */
export async function syncSession(session: BranchSession, caller: Caller, options: SyncOptions): Promise<SyncResult> {
  const { env } = caller;
  const { name, worktree } = session;
  const { mend = false, force } = options;
  refuseUnfilled(session);
  const store = await openSessionStore(session, env);
  const result = await withLock(mergeLock(store.dir), async (): Promise<SyncOutcome> => {
    // A session that lacks nothing is not held to being idle.
    if (await lacksNothing(store)) return { outcome: 'up-to-date' };
    if (!force) await refuseUnfinished(session, env);
    await settle(session);
    const isMounted = session.running && !session.state.hibernated && isSandboxed(session);
    return bringInBase(store, { name, worktree, withMarkers: mend, isMounted }, env);
  });
  await refresh(session, env);
  if (result.outcome !== 'conflict' || !mend) return result;
  return { ...result, asked: await askToMend(session, caller, result) };
}

/** The result in a sentence. */
export function describeSync(session: BranchSession, result: SyncResult): string {
  const { name, worktree } = session;
  if (result.outcome === 'up-to-date') return `${name} has all of ${worktree.base} already.`;
  if (result.outcome === 'conflict')
    return `${describeFailure(session, result)}. ${result.asked ?? 'Nothing was changed.'}`;
  if (result.commits === 0) return `${name} now builds on ${worktree.base} alone.`;
  return `Brought ${result.commits} ${result.commits === 1 ? 'commit' : 'commits'} of ${worktree.base} into ${name}.`;
}

async function lacksNothing(store: Store): Promise<boolean> {
  const head = await readHead(store.repository);
  const base = await readBaseFor(store, head.commit ?? 'HEAD');
  return base !== undefined && !head.merging && !base.carried && (await countBehind(store, base, head)) === 0;
}
