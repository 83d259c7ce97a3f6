// Under `max_working` a remote session waits on the laptop, which alone sees the sessions of all machines.
import { identify } from '../../base/process-identity.ts';
import { loadConfig } from '../../config/load.ts';
import { reviveQueue } from '../../records/queue.ts';
import { readSession } from '../../records/read.ts';
import { initialState, type Session, type SessionState } from '../../records/session.ts';
import { dropTicket, writeTicket } from '../../records/tickets.ts';
import { toFailure } from '../../sites/errors.ts';
import { changeState } from '../../sites/state.ts';
import { queuePrompt } from '../prompts.ts';
import type { PackedLaunch } from '../sites/plan.ts';
import { NoPlaceError, placesOf } from '../start.ts';
import { StoppedError } from '../supervisor-window.ts';
import { hasPlace } from '../tasks/places.ts';

/**
 * The state of a session that its site has yet to see, with a ticket if it has to wait. Any other keeps the state that
 * it has. Call it under the lock of the records.
 */
export function takePlace(launch: PackedLaunch, sessions: Session[]): SessionState | undefined {
  const { plan, request, env, site, fromQueue } = launch;
  const { id } = plan;
  const earlier = sessions.find((session) => session.id === id)?.state;
  if (fromQueue && !earlier?.queued) throw new NoPlaceError();
  if (earlier && !earlier.awaitsPlace) return undefined;
  const beforeFirstTurn = (plan.agent !== null && request.prompt !== undefined) || earlier?.beforeFirstTurn;
  const maxWorking = beforeFirstTurn && loadConfig(env).maxWorking;
  const state = { ...initialState(), warnings: plan.warnings, beforeFirstTurn, launcher: identify(process.pid) };
  if (!maxWorking || hasPlace({ id, site }, sessions, maxWorking, env)) {
    if (earlier) dropTicket(env, id);
    return state;
  }
  if (fromQueue) throw new NoPlaceError();
  if (request.prompt !== undefined) queuePrompt(env, id, request.prompt);
  writeTicket(id, { env: { ...env }, request, starts: 0, places: placesOf(request, env) });
  return { ...state, awaitsPlace: true };
}

/** The queue's runner takes the session up once its launcher has gone. */
export async function leaveInQueue({ env, plan }: PackedLaunch, name: string): Promise<Session> {
  await reviveQueue(env);
  const session = readSession(env, plan.id);
  if (!session?.running) throw new StoppedError(name);
  return session;
}

/** Nobody watches a start from the queue, so the session has to show why it failed. */
export function noteFailedStart({ env, plan }: PackedLaunch, error: unknown): Promise<void> {
  const { message, cure } = toFailure(error);
  return changeState(env, plan.id, () => ({ status: 'failed', progress: undefined, error: message, cure }));
}
