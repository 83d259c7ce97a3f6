import { once } from 'node:events';
import { userHome } from '../../../base/paths.ts';
import { isWatched } from '../../../tmux/windows.ts';
import type { Supervised } from '../../core/feature.ts';
import type { PromptQueue } from './prompt-queue.ts';

/** A custom command has finished only if it was at work for a while: any stray line is a turn. */
const LEAST_CUSTOM_WORK_MS = 3000;
/** A sandbox decides how often its status changes, and must not start processes on the host at will. */
const BURST = { count: 5, ms: 10_000 };
const COMMAND_TIME_LIMIT_MS = 30_000;

/** Tells the user when the session starts to wait or finishes. Returns the same for the session's end. */
export function notifyOfChanges(session: Supervised, queue: PromptQueue): () => Promise<void> {
  let recent: number[] = [];
  const tell = async (event: string, detail: string): Promise<void> => {
    recent = recent.filter((at) => Date.now() - at < BURST.ms);
    if (recent.length >= BURST.count) return;
    recent.push(Date.now());
    if (!(await isWatched(session.state.tmux))) await notify(session, event, detail);
  };

  let workBegan = 0;
  let hasFailed = false;
  session.events.on('status', (status, previous) => {
    if (status === 'working') workBegan = Date.now();
    // A failed turn that is skipped has not finished.
    if (status !== 'idle') hasFailed = session.state.failedTurn !== undefined;
    if (status !== 'idle' || hasFailed || !['working', 'waiting'].includes(previous) || queue.length > 0) return;
    if (session.plan.agent || Date.now() - workBegan > LEAST_CUSTOM_WORK_MS) void tell('finished', 'It has finished');
  });
  session.events.on('inbox', ({ kind, detail }) => void tell(kind, detail));
  return async () => {
    const hasEnded = session.sandbox && !session.endedBy && !session.isAsleep;
    if (hasEnded && session.plan.notifyCommand) await tell('ended', 'Its command has ended');
  };
}

/** Resolves once the command has started. What a sandbox wrote reaches it only in variables. */
async function notify(session: Supervised, event: string, detail: string): Promise<void> {
  const { notifyCommand } = session.plan;
  if (!notifyCommand) return session.terminal?.show('\x07');
  const env = { ...session.env, SANDMUX_SESSION: session.name, SANDMUX_EVENT: event, SANDMUX_DETAIL: detail };
  const options = { env, cwd: userHome(session.env), detached: true, timeout: COMMAND_TIME_LIMIT_MS };
  const { run } = await import('../../../base/run.ts');
  const child = run('/bin/sh', ['-c', notifyCommand], { ...options, stdio: 'ignore' });
  child.on('exit', (code) => code && session.warn(`notify_command exited with ${code}.`));
  await once(child, 'spawn').catch((error: Error) => session.warn(`notify_command could not start: ${error.message}`));
}
