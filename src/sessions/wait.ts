import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { hasEnded, readSession } from '../records/read.ts';
import type { Session, Status } from '../records/session.ts';
import { queuedPrompts } from './prompts.ts';

/** A look is two small reads. Polling covers the queue, the state and a killed supervisor alike. */
const LOOK_EVERY_MS = 50;

export interface WaitOptions {
  /** Absent means any status but `starting` and `working`, with the queue empty. */
  statuses?: Status[];
  timeoutMs?: number;
  /** Called once if queued prompts are held up by something that only the user can settle. */
  onHeldUp?(session: Session): void;
}

/** Resolves with the session as last seen, and whether it had reached the status before the time ran out. */
export async function waitForStatus(
  { id, name }: Session,
  env: Env,
  { statuses, timeoutMs = Infinity, onHeldUp }: WaitOptions,
): Promise<{ session: Session; reached: boolean }> {
  const deadline = performance.now() + timeoutMs;
  for (let told = false; ; await delay(LOOK_EVERY_MS)) {
    // In this order: the supervisor records `working` before it takes a prompt off the queue.
    const queued = queuedPrompts(env, id);
    const session = readSession(env, id);
    if (!session) throw new SandmuxError(`${name} has been removed`);
    if (hasReached(session.state.status, statuses, queued)) return { session, reached: true };
    if (hasEnded(session.state)) throw endedEarly(session, queued);
    if (performance.now() >= deadline) return { session, reached: false };
    if (!told && queued > 0 && session.state.inbox.length > 0) {
      onHeldUp?.(session);
      told = true;
    }
  }
}

function hasReached(status: Status, wanted: Status[] | undefined, queued: number): boolean {
  if (!wanted) return status !== 'starting' && status !== 'working' && queued === 0;
  return wanted.includes(status) && (status !== 'idle' || queued === 0);
}

function endedEarly({ name, state }: Session, queued: number): SandmuxError {
  const left = queued > 0 ? `, with ${queued} queued ${queued === 1 ? 'prompt' : 'prompts'} not delivered` : '';
  return new SandmuxError(
    `${name} has ${state.status}${left}`,
    `See why with \`sandmux logs ${name}\`, and go on with \`sandmux restart ${name}\`.`,
  );
}
