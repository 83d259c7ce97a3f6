import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { isAlive, type ProcessIdentity } from '../base/process-identity.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { callOffStart } from '../records/call-off.ts';
import { request, UnresponsiveError } from '../records/control.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { sweep } from '../records/sweep.ts';
import { dropTicket } from '../records/tickets.ts';
import { updateEndedSession } from './ended.ts';

/** Time for the command's own end, the last checkpoint, and a container engine on a busy machine. */
const PATIENCE_MS = 30_000;
const KILL_MS = 5000;

/** Ends the session's processes, or calls off its start, and keeps its record. Resolves once they are gone. */
export async function stopSession({ id }: Session, env: Env): Promise<void> {
  const before = readSession(env, id);
  if (before?.site) return (await import('./sites/remote.ts')).stopSession(before, env);
  if (before?.running && !before.state.supervisor) callOffStart(env, id);
  if (before?.state.beforeFirstTurn) dropTicket(env, id);
  let session = readSession(env, id);
  if (session?.state.supervisor && !session.state.hibernated) await endSupervisor(session, session.state.supervisor);
  // Also one that was falling asleep just now.
  session = readSession(env, id);
  const wasAsleep = session?.state.hibernated !== undefined || session?.state.waking !== undefined;
  if (wasAsleep) await endHibernation(id, env);
  await sweep(env);
  // One that was stopped on purpose is not among those that one key brings back.
  if (wasAsleep || readSession(env, id)?.state.interrupted) {
    const change = { interrupted: false, ...(wasAsleep && { since: new Date().toISOString() }) };
    // The processes are gone either way, and a full disk is no reason to say otherwise.
    await updateEndedSession(env, id, change).catch(() => undefined);
  }
}

/** A wake that has begun is called off like a start. The holder ends only after the supervisor that it has started. */
async function endHibernation(id: string, env: Env): Promise<void> {
  try {
    callOffStart(env, id);
  } catch {
    // On a full disk, a supervisor that starts just now is ended with its holder.
  }
  const session = readSession(env, id);
  if (session?.state.supervisor) await endSupervisor(session, session.state.supervisor);
}

async function endSupervisor(session: Session, supervisor: ProcessIdentity): Promise<void> {
  const isGone = (): boolean => !isAlive(supervisor);
  if (isGone()) return;
  const failure: unknown = await request(session, 'stop').catch((error: unknown) => error);
  if (failure && session.running && !isGone()) signalIfThere(supervisor.pid, 'SIGTERM');
  if (!(failure instanceof UnresponsiveError) && (await poll(isGone, PATIENCE_MS))) return;
  // The sweep that follows saves its home and ends its sandbox.
  if (!isGone()) signalIfThere(supervisor.pid, 'SIGKILL');
  if (await poll(isGone, KILL_MS)) return;
  throw new SandmuxError(
    `the supervisor of ${session.name}, process ${supervisor.pid}, did not end when it was killed`,
    'It may be stuck on a disk or a network file system. It ends once that answers.',
  );
}
