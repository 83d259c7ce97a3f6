import type { Env } from '../../base/env.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { printable } from '../../base/text.ts';
import { bringInBase } from '../../git/landing/sync.ts';
import { queuePrompt } from '../prompts.ts';
import type { Caller } from '../start.ts';
import { mendPrompt } from './check.ts';
import { deliver } from './deliver.ts';
import type { BranchSession, MergeFailure } from './merge.ts';
import { openSessionStore, refresh } from './open.ts';
import { recordConflictRequest } from './unfinished.ts';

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
 * After a merge has failed: merges the base into the session's worktree, so that the agent sees what failed, and asks it
 * to mend that. Returns what to tell the user.
 */
export async function askToResolveConflicts(session: BranchSession, env: Env, failure: MergeFailure): Promise<string> {
  if (failure.outcome !== 'hook-failed') {
    const { name, worktree } = session;
    await bringInBase(await openSessionStore(session, env), { name, worktree, withMarkers: true }, env);
    await refresh(session, env);
  }
  return `${await askToMend(session, { env }, failure)} Merge again when it is done.`;
}

/** A stopped agent is started for it. Any other command would only run again, so that is left to the user. */
export async function askToMend(session: BranchSession, caller: Caller, failure: MergeFailure): Promise<string> {
  const { name, id, worktree, running, agent } = session;
  const prompt = normalizePrompt(printable(promptFor(worktree.base, failure)));
  if (!running) recordConflictRequest(session, caller.env, prompt);
  if (running || agent) {
    const { started } = await deliver(session, caller, prompt);
    return started ? `Started ${name}, and asked it to mend that.` : `Asked ${name} to mend it.`;
  }
  queuePrompt(caller.env, id, prompt);
  return `${name} will be asked to mend it once it is restarted.`;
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
  return mendPrompt(cause, failure.output);
}
