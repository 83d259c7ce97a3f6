import type { Env } from '../base/env.ts';
import { readSession } from '../records/read.ts';
import type { SessionState } from '../records/session.ts';
import { writeState } from '../records/write.ts';
import { withRecordsLock } from './names.ts';

/** Changes the state of a session that has no supervisor to do it. One that runs is left alone. */
export function updateEndedSession(env: Env, id: string, change: Partial<SessionState>): Promise<void> {
  return withRecordsLock(env, () => {
    const session = readSession(env, id);
    if (session && !session.running) writeState(env, id, { ...session.state, ...change });
  });
}
