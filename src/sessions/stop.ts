import type { Env } from '../base/env.ts';
import { poll } from '../base/poll.ts';
import { isAlive } from '../base/process-identity.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { request } from '../records/control.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { sweep } from '../records/sweep.ts';
import { updateEndedSession } from './ended.ts';

/** Time for the command's own end, the last checkpoint, and a container engine on a busy machine. */
const PATIENCE_MS = 30_000;

/** Ends the session's processes and keeps its record. Resolves once they are gone. */
export async function stopSession({ id }: Session, env: Env): Promise<void> {
  // One that another command is just starting has no supervisor to ask yet.
  await poll(() => !isBeingStarted(readSession(env, id)), PATIENCE_MS);
  const session = readSession(env, id);
  const supervisor = session?.state.supervisor;
  if (session && supervisor && isAlive(supervisor)) {
    void request(session, 'stop').catch(
      () => session.running && isAlive(supervisor) && signalIfThere(supervisor.pid, 'SIGTERM'),
    );
    if (!(await poll(() => !isAlive(supervisor), PATIENCE_MS))) {
      signalIfThere(supervisor.pid, 'SIGKILL');
      await poll(() => !isAlive(supervisor), PATIENCE_MS);
    }
  }
  await sweep(env);
  // One that was stopped on purpose is not among those that one key brings back.
  if (readSession(env, id)?.state.interrupted) {
    // The processes are gone either way, and a full disk is no reason to say otherwise.
    await updateEndedSession(env, id, { interrupted: false }).catch(() => undefined);
  }
}

function isBeingStarted(session: Session | undefined): boolean {
  return session?.running === true && !session.state.supervisor && session.state.launcher?.pid !== process.pid;
}
