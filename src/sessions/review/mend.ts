import type { Env } from '../../base/env.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { printable } from '../../base/text.ts';
import { takeCheckpoint } from '../../git/checkpoints/checkpoints.ts';
import { bringInBase } from '../../git/landing/land.ts';
import { queuePrompt, sendPrompt } from '../prompts.ts';
import { tailOf } from './in-sandbox.ts';
import type { BranchSession, MergeFailure } from './merge.ts';
import { openSessionStore } from './open.ts';
import { recordConflictRequest } from './unfinished.ts';

const PROMPT_LINES = 60;

/** Why a merge stopped, in a sentence. */
export function describeFailure({ name, worktree: { base, path } }: BranchSession, failure: MergeFailure): string {
  if (failure.outcome === 'conflict') {
    const markers = failure.marked ? `; conflict markers are still there, in ${path}` : '';
    return `${name} conflicts with ${base} in ${failure.files.join(', ')}${markers}`;
  }
  if (failure.outcome === 'hook-failed') return `${name} has work that a commit hook refuses`;
  return `${name} fails the check once merged into ${base}, with status ${failure.exitCode}`;
}

/**
 * Merges the base into the session's worktree, so that the agent sees what failed, and asks it to mend that. Returns
 * what to tell the user.
 */
export async function askToResolveConflicts(session: BranchSession, env: Env, failure: MergeFailure): Promise<string> {
  const { name, id, worktree } = session;
  if (failure.outcome !== 'hook-failed') {
    const store = await openSessionStore(session, env);
    await takeCheckpoint(store, 'edits');
    await bringInBase(store);
    await takeCheckpoint(store, 'edits');
  }
  const prompt = normalizePrompt(printable(promptFor(worktree.base, failure)));
  if (!session.running) {
    recordConflictRequest(session, env, prompt);
    queuePrompt(env, id, prompt);
    return `${name} will be asked to mend it once it is restarted. Merge again when it is done.`;
  }
  await sendPrompt(env, session, prompt);
  return `Asked ${name} to mend it. Merge again when it is done.`;
}

function promptFor(base: string, failure: MergeFailure): string {
  if (failure.outcome === 'conflict') {
    return [
      `Your work conflicts with ${base}. I have merged ${base} into your files, and these conflict:`,
      ...failure.files.map((file) => `- ${file}`),
      `Between the markers your side comes first and ${base} second. A file with no markers is binary, or was deleted`,
      'or moved by one side. Edit each so that both changes work and no marker is left. There is no need to commit.',
    ].join('\n');
  }
  const cause =
    failure.outcome === 'hook-failed'
      ? 'A commit hook refused your work.'
      : `Merged with ${base}, which your files now include, your work fails this check: ${failure.command}`;
  return [
    cause,
    'Please mend that. There is no need to commit. The output ends:',
    '',
    tailOf(failure.output, PROMPT_LINES),
  ].join('\n');
}
