import type { Env } from '../base/env.ts';
import { withLock } from '../base/lock.ts';
import { sleepingStateLock } from '../records/holder.ts';
import { readSession } from '../records/read.ts';
import type { Session, SessionState } from '../records/session.ts';
import { writeState } from '../records/write.ts';
import { withRecordsLock } from './names.ts';

/** Changes the state of a session that has no supervisor to do it. One that is awake is left alone. */
export function updateEndedSession(env: Env, id: string, change: Partial<SessionState>): Promise<void> {
  const update = (mayWrite: (session: Session) => unknown) => (): void => {
    const session = readSession(env, id);
    if (session && mayWrite(session)) writeState(env, id, { ...session.state, ...change });
  };
  if (readSession(env, id)?.state.hibernated)
    return withLock(
      sleepingStateLock(env, id),
      update(({ state }) => state.hibernated),
    );
  return withRecordsLock(
    env,
    update(({ running }) => !running),
  );
}
