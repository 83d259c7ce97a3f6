import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { withLock } from '../base/lock.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session, SessionState } from '../records/session.ts';
import { writeState } from '../records/write.ts';

/**
 * Changes the local state of a session at a site. The link and the commands both write it, each its own fields, so
 * this is under a lock. It does nothing for a session that has been removed.
 */
export async function changeState(
  env: Env,
  id: string,
  change: (session: Session) => Partial<SessionState> | undefined,
): Promise<void> {
  if (!readSession(env, id)) return;
  await withStateLock(env, id, () => {
    const session = readSession(env, id);
    const changed = session && change(session);
    if (changed) writeState(env, id, { ...session.state, ...changed }, { durable: false });
  });
}

export function withStateLock<T>(env: Env, id: string, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(filesDir(env, id), '..', id), work);
}
