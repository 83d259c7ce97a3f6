import type { Env } from '../base/env.ts';
import { normalizePrompt } from '../base/prompt-text.ts';
import { NotRunningError, tell } from '../records/control.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { PromptQueue } from '../supervisor/features/interaction/prompt-queue.ts';
import { wakeSession } from './hibernation.ts';

export interface Sent {
  /** Whether the prompt has to wait for its turn. */
  queued: boolean;
  /** Set where contact with the session's site was lost on the way. The prompt is kept, and delivered once. */
  isHeldUp?: boolean;
}

export function queueOf(env: Env, sessionId: string): PromptQueue {
  return new PromptQueue(filesDir(env, sessionId));
}

/** Puts a prompt on the disk, where the session's supervisor takes it when the agent is next idle. */
export function queuePrompt(env: Env, sessionId: string, text: string): void {
  queueOf(env, sessionId).add(normalizePrompt(text));
}

/**
 * Queues a prompt for a running session, and wakes it. After a failed turn it takes that turn's place, ahead of the
 * prompts that are held.
 */
export async function sendPrompt(env: Env, session: Session, text: string): Promise<Sent> {
  if (!session.running) throw new NotRunningError(session.name);
  if (session.site) return (await import('./sites/remote.ts')).sendPrompt(env, session, text);
  const { status, failedTurn } = session.state;
  const queue = queueOf(env, session.id);
  const ahead = failedTurn !== undefined;
  const queued = ahead ? status !== 'waiting' || queue.lengthAhead > 0 : status !== 'idle' || queue.length > 0;
  queue.add(normalizePrompt(text), { ahead });
  // A supervisor that cannot be asked yet, or any more, reads the queue when it has started.
  const heard = await tell(session, 'queued');
  const latest = readSession(env, session.id);
  if (!latest?.state.hibernated && !latest?.state.waking) return { queued: !heard || queued };
  await wakeSession(latest, env);
  return { queued };
}

/** It includes a prompt that is being typed, until its turn has begun. */
function queuedPrompts(env: Env, sessionId: string): number {
  return queueOf(env, sessionId).length;
}

/** What keeps the session's work from being complete, if anything does. */
export function unfinishedWork(
  { id, running, state }: Session,
  env: Env,
): 'starting' | 'working' | 'asking' | 'failed' | 'queued' | undefined {
  if (running && state.status === 'starting') return 'starting';
  if (running && (state.status === 'working' || state.status === 'paused')) return 'working';
  if (state.failedTurn) return 'failed';
  if (running && state.status === 'waiting') return 'asking';
  return queuedPrompts(env, id) + (state.prompts?.length ?? 0) > 0 ? 'queued' : undefined;
}
