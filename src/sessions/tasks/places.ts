import type { Env } from '../../base/env.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { queueOf } from '../prompts.ts';

/** Whether that session may start now: no older one is queued, and one of `max_working` places is free. */
export function hasPlace(id: string, all: Session[], maxWorking: number, env: Env): boolean {
  // A site counts its own.
  const sessions = all.filter(({ site }) => !site);
  const own = sessions.findIndex((session) => session.id === id);
  if ((own < 0 ? sessions : sessions.slice(0, own)).some(({ state }) => state.queued)) return false;
  return sessions.filter((session) => session.id !== id && holdsPlace(session, env)).length < maxWorking;
}

/** An agent holds a place while it is in a turn, or will begin one without the user. */
function holdsPlace({ id, agent, running, state }: Session, env: Env): boolean {
  if (!agent || !running) return false;
  // In this order: the supervisor records `working` before it takes a prompt off its queue.
  const hasPrompts = queueOf(env, id).length > 0;
  const { status, queued, retryAt, inbox, hibernated } = readSession(env, id)?.state ?? state;
  if (queued || hibernated?.failure || status === 'paused') return false;
  if (status === 'working' || retryAt) return true;
  return hasPrompts && (status === 'starting' || (status === 'idle' && inbox.length === 0));
}
