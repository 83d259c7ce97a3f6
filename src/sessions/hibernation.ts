import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { isAlive } from '../base/process-identity.ts';
import { livenessChecker, NotRunningError, request } from '../records/control.ts';
import { nudgeHolder } from '../records/holder.ts';
import { readSession } from '../records/read.ts';
import type { Hibernation, Session } from '../records/session.ts';

const LOOK_EVERY_MS = 25;
/** A supervisor that was killed as it started has not heard the first call. */
const NUDGE_EVERY_MS = 2000;
const PATIENCE_MS = 30_000;

export class WakeError extends SandmuxError {
  constructor(name: string, { failure }: Pick<Hibernation, 'failure'>) {
    super(
      `${name} could not wake: ${failure}`,
      `It stays hibernated, with its queued prompts. Mend the cause and \`sandmux attach ${name}\`, or use \`sandmux restart ${name}\`.`,
    );
  }
}

/** Resolves once the session's processes are gone. It throws, with the reason, if something would be lost. */
export async function hibernateSession(found: Session, env: Env): Promise<Session> {
  const { id, name, state } = found;
  if (state.hibernated) return found;
  if (!found.running) throw new NotRunningError(name);
  if (found.site) return (await import('./sites/remote.ts')).hibernateSession(found, env);
  if (!state.launched)
    throw new SandmuxError(`${name} cannot hibernate now: it is starting`, 'Try again when it is idle.');
  // Its own timer may have come first, and then it does not answer.
  await request(found, 'hibernate').catch((error: unknown) => {
    if (!(error instanceof NotRunningError)) throw error;
  });
  await poll(() => !state.supervisor || !isAlive(state.supervisor), PATIENCE_MS);
  const session = readSession(env, id);
  if (!session?.running) throw new NotRunningError(name);
  if (session.state.supervisor?.pid !== state.supervisor?.pid) return session;
  throw new SandmuxError(`${name} has not finished hibernating`, 'See `sandmux list` in a moment.');
}

/** Wakes a hibernated session, and resolves when its agent is ready, or only `launched`. Any other is left as it is. */
export async function wakeSession(found: Session, env: Env, until: 'launched' | 'ready' = 'ready'): Promise<Session> {
  if (found.site) return (await import('./sites/remote.ts')).wakeSession(found, env, until);
  const checkPulse = livenessChecker();
  const deadline = performance.now() + PATIENCE_MS;
  for (let session = found, nudgedAt = -Infinity; ;) {
    const { hibernated, waking, launched } = session.state;
    const isLate = performance.now() > deadline;
    if (!hibernated && (!waking || (launched && (until === 'launched' || isLate)))) return session;
    if (hibernated?.failure && hibernated.at !== found.state.hibernated?.at)
      throw new WakeError(found.name, hibernated);
    if (hibernated && isLate)
      throw new WakeError(found.name, { failure: 'no supervisor started; its window may say why' });
    if (performance.now() - nudgedAt > NUDGE_EVERY_MS) {
      nudgeHolder(session.state);
      nudgedAt = performance.now();
    }
    checkPulse(session);
    await delay(LOOK_EVERY_MS);
    const latest = readSession(env, found.id);
    if (!latest?.running) throw new NotRunningError(found.name);
    session = latest;
  }
}

/** Does what needs a supervisor, after waking the session. One that falls asleep just then is woken again. */
export async function whileAwake<T>(found: Session, env: Env, work: (session: Session) => Promise<T>): Promise<T> {
  const session = await wakeSession(found, env);
  try {
    return await work(session);
  } catch (error) {
    const latest = error instanceof NotRunningError ? readSession(env, found.id) : undefined;
    if (!latest?.state.hibernated && !latest?.state.waking) throw error;
    return whileAwake(latest, env, work);
  }
}
