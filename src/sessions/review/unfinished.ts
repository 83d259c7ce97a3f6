import { string } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { isMidTurn } from '../../git/checkpoints/checkpoints.ts';
import { storeNote, storeDir } from '../../git/checkpoints/store.ts';
import { findSession } from '../../records/list.ts';
import { filesDir } from '../../records/paths.ts';
import type { Session } from '../../records/session.ts';
import { PromptQueue } from '../../supervisor/features/interaction/prompt-queue.ts';
import { unfinishedWork } from '../prompts.ts';

/** A command that is no agent counts as working for a while after its last output, though it may be done. */
const COMMAND_PATIENCE_MS = 5000;

const REASONS = {
  starting: { state: 'is still starting', cure: 'Wait with `sandmux wait NAME`' },
  working: { state: 'is in the middle of a turn', cure: 'Wait with `sandmux wait NAME`' },
  asking: { state: 'waits for an answer in the middle of a turn', cure: 'Answer it with `sandmux attach NAME`' },
  failed: { state: 'has a turn that failed', cure: 'Try that again with `sandmux continue NAME`' },
  queued: { state: 'has prompts queued', cure: 'Wait with `sandmux wait NAME`' },
  interrupted: { state: 'was interrupted in the middle of a turn', cure: '' },
};

/** Why the session's work may be half done, in words that follow its name. */
export function describeUnfinished(session: Session, env: Env): string | undefined {
  return reasonFor(session, env)?.state;
}

/** Looks at the session as it is now. */
export async function refuseUnfinished({ id, agent }: Session, env: Env): Promise<void> {
  if (!agent) await poll(() => !isAtWork(findSession(env, id)), COMMAND_PATIENCE_MS);
  const session = findSession(env, id);
  const reason = reasonFor(session, env);
  if (!reason) return;
  const cure = session.running ? reason.cure : 'Let it go on with `sandmux restart NAME`';
  throw new SandmuxError(
    `${session.name} ${reason.state}, so its work may be half done`,
    `${cure.replace('NAME', () => session.name)}, or add --force to take the work as it is.`,
  );
}

const mendNote = storeNote('mend', () => string());

/** A user who mends a stopped session by hand is not held up by sandmux's own request to the agent. */
export function recordConflictRequest({ id }: Session, env: Env, prompt: string): void {
  mendNote.write(storeDir(env, id), prompt);
}

function reasonFor(session: Session, env: Env): { state: string; cure: string } | undefined {
  const dir = storeDir(env, session.id);
  const kind = unfinishedWork(session, env);
  if (session.agent && session.state.interrupted && isMidTurn({ dir })) return REASONS.interrupted;
  if (kind !== 'queued' || session.running) return kind && REASONS[kind];
  const queue = new PromptQueue(filesDir(env, session.id));
  const request = mendNote.read(dir);
  return request && queue.length === 1 && queue.first()?.text === request ? undefined : REASONS.queued;
}

function isAtWork({ running, state }: Session): boolean {
  return running && (state.status === 'starting' || state.status === 'working');
}
