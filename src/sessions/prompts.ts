import type { Env } from '../base/env.ts';
import { normalizePrompt } from '../base/prompt-text.ts';
import { NotRunningError, request } from '../records/control.ts';
import { filesDir } from '../records/paths.ts';
import type { Session } from '../records/session.ts';
import { PromptQueue } from '../supervisor/interaction/prompt-queue.ts';

/** Puts a prompt on the disk, where the session's supervisor takes it when the agent is next idle. */
export function queuePrompt(env: Env, sessionId: string, text: string): void {
  new PromptQueue(filesDir(env, sessionId)).add(normalizePrompt(text));
}

/** Queues a prompt for a running session. Resolves with whether the prompt has to wait for its turn. */
export async function sendPrompt(env: Env, session: Session, text: string): Promise<{ queued: boolean }> {
  if (!session.running) throw new NotRunningError(session.name);
  const queued = session.state.status !== 'idle' || queuedPrompts(env, session.id) > 0;
  queuePrompt(env, session.id, text);
  // A supervisor that cannot be asked yet, or any more, reads the queue when it has started.
  await request(session, 'queued').catch(() => undefined);
  return { queued };
}

/** It includes a prompt that is being typed, until its turn has begun. */
export function queuedPrompts(env: Env, sessionId: string): number {
  return new PromptQueue(filesDir(env, sessionId)).length;
}
