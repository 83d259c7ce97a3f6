import { SandmuxError } from '../../base/errors.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { queueOf, sendPrompt } from '../prompts.ts';
import { type Caller, planRestart, startSession } from '../start.ts';

/** Sends a prompt, and starts a stopped agent for it. If that fails, the prompt waits for its next start. */
export async function deliver({ id }: Session, caller: Caller, prompt: string): Promise<{ started: boolean }> {
  const { env } = caller;
  const session = findSession(env, id);
  if (session.running) {
    await sendPrompt(env, session, prompt);
    return { started: false };
  }
  if (!session.agent) {
    throw new SandmuxError(
      `${session.name} has ended, and runs no agent that could be started for this`,
      `Start it with \`sandmux restart ${session.name}\`, then try again.`,
    );
  }
  const queue = queueOf(env, id);
  const text = normalizePrompt(prompt);
  if (queue.first()?.text !== text) queue.add(text, { ahead: session.state.failedTurn !== undefined });
  await startSession(await planRestart(session, caller));
  return { started: true };
}
