import type { Env } from '../../base/env.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { queueOf } from '../prompts.ts';

/** Whether that session may start now: no older one is queued, and one of `max_working` places is free. */
export function hasPlace(
  { id, site }: Pick<Session, 'id' | 'site'>,
  all: Session[],
  maxWorking: number,
  env: Env,
): boolean {
  // A site that does not answer holds up only its own sessions.
  const sessions = all.filter((other) => !other.state.unreachable || other.site === site);
  const own = sessions.findIndex((session) => session.id === id);
  if ((own < 0 ? sessions : sessions.slice(0, own)).some(awaitsPlace)) return false;
  return sessions.filter((session) => session.id !== id && holdsPlace(session, env)).length < maxWorking;
}

/** A remote session may also be queued by its site, and has its place then. */
function awaitsPlace({ site, state }: Session): boolean {
  return state.queued === true && (!site || state.awaitsPlace === true);
}

/** An agent holds a place while it is in a turn, or will begin one without the user. */
function holdsPlace(listed: Session, env: Env): boolean {
  const { id, agent, running, site } = listed;
  if (!agent || !running) return false;
  // In this order: the supervisor records `working` before it takes a prompt off its queue.
  const queuedHere = queueOf(env, id).length;
  const session = readSession(env, id) ?? listed;
  const { status, retryAt, inbox, hibernated, prompts, beforeFirstTurn } = session.state;
  if (awaitsPlace(session) || hibernated?.failure || status === 'paused') return false;
  if (status === 'working' || retryAt) return true;
  // Until the site has told of it, its first prompt is on the way there.
  const hasPrompts = queuedHere > 0 || Boolean(site && (prompts?.length ?? beforeFirstTurn));
  return hasPrompts && (status === 'starting' || (status === 'idle' && inbox.length === 0));
}
