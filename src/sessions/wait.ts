import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { livenessChecker } from '../records/control.ts';
import { nudgeHolder } from '../records/holder.ts';
import { reviveQueue } from '../records/queue.ts';
import { hasEnded, readSession } from '../records/read.ts';
import type { Session, Status } from '../records/session.ts';
import { WakeError } from './hibernation.ts';
import { describeFailure } from './logs.ts';
import { queueOf } from './prompts.ts';

/** A look is two small reads. Polling covers the queue, the state and a killed supervisor alike. */
const LOOK_EVERY_MS = 50;

interface WaitOptions {
  /**
   * Absent means any status but `starting` and `working`, with the queue empty or held by a failed turn that will
   * not be tried again by itself.
   */
  statuses?: Status[];
  timeoutMs?: number;
  /** Called once if the session is held up by something that only the user can settle. */
  onHeldUp?(session: Session): void;
  /** Called at each look that does not end the wait. */
  onLook?(session: Session): void;
}

/** Resolves with the session as last seen, and whether it had reached the status before the time ran out. */
export async function waitForStatus(
  { id, name }: Session,
  env: Env,
  { statuses, timeoutMs = Infinity, onHeldUp, onLook }: WaitOptions,
): Promise<{ session: Session; reached: boolean }> {
  const deadline = performance.now() + timeoutMs;
  const queue = queueOf(env, id);
  const checkPulse = livenessChecker();
  for (let told = false, nudged = false; ; await delay(LOOK_EVERY_MS)) {
    // In this order: the supervisor records `working` before it takes a prompt off the queue.
    const [queuedBefore, aheadBefore] = [queue.length, queue.lengthAhead];
    const session = readSession(env, id);
    if (!session) throw new SandmuxError(`${name} has been removed`);
    // And again, since a turn that is tried again is put on the queue before the state says so.
    const { prompts: atSite = { length: 0, lengthAhead: 0 }, unreachable } = session.state;
    const queued = Math.max(queuedBefore, queue.length) + atSite.length;
    const ahead = Math.max(aheadBefore, queue.lengthAhead) + atSite.lengthAhead;
    if (unreachable && session.site && session.running) {
      // What was last heard of it may be long out of date.
      if (performance.now() >= deadline) return { session, reached: false };
      onLook?.(session);
      await (await import('../sites/link/revive.ts')).reviveLink(env, session.site);
      continue;
    }
    const { status, failedTurn, inbox, retryAt, counting, checkpointing, hibernated } = session.state;
    const isHeld = status === 'waiting' && failedTurn !== undefined;
    const reached = isHeld ? ahead === 0 && hasReached(status, statuses, 0) : hasReached(status, statuses, queued);
    const goesOn = retryAt !== undefined && !statuses && status !== 'paused';
    const isLate = performance.now() >= deadline;
    const isSettling = status !== 'working' && (counting || checkpointing);
    if (reached && !goesOn && (!isSettling || isLate)) return { session, reached };
    if (hasEnded(session.state)) throw await endedEarly(session, queued, env);
    if (isLate) return { session, reached: false };
    if (hibernated?.failure && queued > 0) throw new WakeError(name, hibernated);
    // The command that queued the prompt may have been killed before it woke the session.
    if (hibernated && queued > 0 && !nudged) nudgeHolder(session.state);
    nudged = hibernated !== undefined && queued > 0;
    if (session.state.queued) await reviveQueue(env);
    checkPulse(session);
    onLook?.(session);
    if (!told && !reached && !retryAt && (failedTurn ? isHeld && ahead === 0 : queued > 0 && inbox.length > 0)) {
      onHeldUp?.(session);
      told = true;
    }
  }
}

/** Resolves once the worktree's `setup` has succeeded, and throws with its output if it fails. */
export async function waitForSetup(started: Session, env: Env, onLook: (session: Session) => void): Promise<void> {
  const checkPulse = livenessChecker();
  for (let session: Session | undefined = started; session?.state.inSetup; session = readSession(env, started.id)) {
    if (!session.running) throw await endedEarly(session, queueOf(env, session.id).length, env);
    checkPulse(session);
    onLook(session);
    await delay(LOOK_EVERY_MS);
  }
}

function hasReached(status: Status, wanted: Status[] | undefined, queued: number): boolean {
  if (!wanted) return status !== 'starting' && status !== 'working' && queued === 0;
  return wanted.includes(status) && (status !== 'idle' || queued === 0);
}

async function endedEarly(session: Session, queued: number, env: Env): Promise<SandmuxError> {
  const { name, state } = session;
  const left = queued > 0 ? `, with ${queued} queued ${queued === 1 ? 'prompt' : 'prompts'} not delivered` : '';
  return new SandmuxError(
    `${name} has ${state.status}${left}`,
    (await describeFailure(session, env)) ??
      `See why with \`sandmux logs ${name}\`, and go on with \`sandmux restart ${name}\`.`,
  );
}
