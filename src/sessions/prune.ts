import type { Env } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { contains } from '../base/paths.ts';
import { changedNames } from '../git/checkpoints/diff.ts';
import { isAllInBase } from '../git/checkpoints/history.ts';
import { wholeRange } from '../git/checkpoints/survey.ts';
import { branchTip } from '../git/core/head.ts';
import { listSessions } from '../records/list.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { unfinishedWork } from './prompts.ts';
import { removeSession } from './remove.ts';
import { withCurrentBases } from './review/bases.ts';
import { unsavedWork } from './review/drop-work.ts';
import { openSessionStore, refresh, repositoryOf } from './review/open.ts';
import { listAbandoned, removeAbandoned } from './site-work/remove.ts';
import { removeCache, unusedCaches } from './unused-caches.ts';

export interface Prunable {
  kind: 'session' | 'cache';
  /** A session's name, or a cache's path. */
  name: string;
  reason: string;
}

/** What `prune` would remove. A session that cannot be examined is left out. */
export async function planPrune(env: Env): Promise<Prunable[]> {
  const found: (Session & { reason: string })[] = [];
  const sessions = await withCurrentBases(listSessions(env).sessions, env);
  for (const session of sessions) {
    const staying = sessions.filter(({ id }) => !found.some((other) => other.id === id));
    const reason = await whyPrunable(session, staying, env).catch(() => undefined);
    if (reason) found.push({ ...session, reason });
  }
  const caches = unusedCaches(
    env,
    found.map(({ id }) => id),
  );
  return [
    ...found.map(({ name, reason }) => ({ kind: 'session' as const, name, reason })),
    ...listAbandoned(env).map(({ site, id }) => ({
      ...{ kind: 'session' as const, name: `${site}/${id}` },
      reason: 'removed here while its site did not answer',
    })),
    ...caches.map(({ path, reason }) => ({ kind: 'cache' as const, name: path, reason })),
  ];
}

/** Removes those of the items that can still go: the user may have taken a while to agree. */
export async function prune(items: Prunable[], env: Env): Promise<{ removed: Prunable[]; problems: string[] }> {
  const [removed, problems]: [Prunable[], string[]] = [[], []];
  for (const item of items) {
    try {
      if (await (item.kind === 'session' ? pruneSession : pruneCache)(item.name, env)) removed.push(item);
    } catch (error) {
      problems.push(`${item.name} could not be removed: ${describeError(error)}`);
    }
  }
  return { removed, problems };
}

async function pruneSession(name: string, env: Env): Promise<boolean> {
  const abandoned = listAbandoned(env).find(({ site, id }) => `${site}/${id}` === name);
  if (abandoned) return removeAbandoned(env, abandoned.site, abandoned.id).then(() => true);
  const { sessions } = listSessions(env);
  const named = sessions.filter((other) => other.name === name);
  const [session] = await withCurrentBases(named, env);
  if (!session || !(await whyPrunable(session, sessions, env)) || readSession(env, session.id)?.running) return false;
  await removeSession(session, env);
  return true;
}

async function pruneCache(path: string, env: Env): Promise<boolean> {
  const isUnused = unusedCaches(env).some((cache) => cache.path === path);
  if (isUnused) await removeCache(path);
  return isUnused;
}

/** It asks git, since the figures in the state are from when the session was last looked at. */
async function whyPrunable(session: Session, all: Session[], env: Env): Promise<'merged' | 'empty' | undefined> {
  const { running, state, worktree, agent, reviewOf, site } = session;
  if (running || unfinishedWork(session, env)) return undefined;
  if (reviewOf) return all.some(({ id }) => id === reviewOf) ? undefined : 'empty';
  if (worktree && all.some((other) => other.running && contains(worktree.path, other.dir))) return undefined;
  // A look at a site's files is slow, so there the figures say which are worth it.
  if (site && !state.merged && state.changes?.files && !state.behind) return undefined;
  // Outside a repository, only an agent that was never spoken to is known to have done nothing.
  if (!site && !repositoryOf(session))
    return agent && !worktree && state.conversation && !state.conversation.used ? 'empty' : undefined;
  const store = await openSessionStore(session, env);
  if (worktree && (await unsavedWork(session, env, [])).length > 0) return undefined;
  if (state.merged && (await isStillMerged(session, env))) return 'merged';
  if ((await changedNames(store, await wholeRange(store))).length > 0) return undefined;
  if (worktree) {
    const tip = await branchTip(store.repository, worktree.branch);
    if (!tip || !(await isAllInBase(store, tip))) return undefined;
  }
  // One that went down with the machine was not meant to end.
  return state.interrupted ? undefined : 'empty';
}

/** The user may have committed in its worktree since. */
async function isStillMerged(session: Session, env: Env): Promise<boolean> {
  await refresh(session, env);
  return readSession(env, session.id)?.state.merged === true;
}
