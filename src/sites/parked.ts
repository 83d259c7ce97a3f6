// A hibernated session outlasts its pod. The state alone cannot tell that from an eviction, so a file says it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { readIfExists, writeAtomic } from '../base/files.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session, SessionState } from '../records/session.ts';

/** Call it after each change of the session. */
export function noteHibernation(env: Env, id: string): void {
  const session = readSession(env, id);
  if (!session?.running) return;
  const { hibernated } = session.state;
  if (hibernated) writeAtomic(markOf(env, id), hibernated.at);
  else rmSync(markOf(env, id), { force: true });
}

/** Its state, if it was hibernated when its pod went, and has been neither stopped nor started since. */
export function parkedState(env: Env, { id, running, state }: Session): SessionState | undefined {
  const at = !running && state.interrupted ? readIfExists(markOf(env, id))?.toString() : undefined;
  return at ? { ...state, status: 'idle', interrupted: undefined, hibernated: { at, runDir: '' } } : undefined;
}

function markOf(env: Env, id: string): string {
  return join(filesDir(env, id), 'parked');
}
