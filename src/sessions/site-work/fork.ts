import { UsageError } from '../../base/errors.ts';
import { readHistory } from '../../git/checkpoints/history.ts';
import type { Store } from '../../git/checkpoints/store.ts';
import { findOpenWork } from '../../git/landing/commit.ts';
import { stateOf } from '../../git/transfer/state.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { planOnSite } from '../sites/plan.ts';
import type { Caller } from '../start.ts';
import { readConversation } from './conversation.ts';
import type { WorkLaunch } from './launch.ts';

/** Plans a session at the same site, with the files of the mirror that `store` has open. */
export async function planForkAtSite(
  source: Session,
  store: Store,
  { request, fresh }: { request: LaunchRequest; fresh?: boolean },
  caller: Caller,
): Promise<WorkLaunch> {
  const conversation = fresh ? undefined : await callSite(caller.env, source, readConversation, null);
  const state = stateOf(await findOpenWork(store, 'writer'));
  const launch = await planOnSite(request, caller);
  const planned = launch.plan.worktree;
  if (!planned?.ownsBranch) {
    throw new UsageError(`there is already a branch named ${request.worktree}`, 'Give the fork another name.');
  }
  const worktree = { ...planned, base: source.worktree?.base ?? planned.base };
  return {
    ...launch,
    plan: { ...launch.plan, worktree },
    forked: { state, history: readHistory(store), conversation },
  };
}
