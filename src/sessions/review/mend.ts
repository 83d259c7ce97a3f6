import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { takeCheckpoint } from '../../git/checkpoints.ts';
import { bringInBase } from '../../git/land.ts';
import { sendPrompt } from '../prompts.ts';
import { tailOf } from './in-sandbox.ts';
import type { BranchSession, MergeFailure } from './merge.ts';
import { openSessionStore } from './open.ts';

const PROMPT_LINES = 60;

/** Why a merge stopped, in a sentence. */
export function describeFailure({ name, worktree: { base } }: BranchSession, failure: MergeFailure): string {
  if (failure.outcome === 'conflict') return `${name} conflicts with ${base} in ${failure.files.join(', ')}`;
  if (failure.outcome === 'hook-failed') return `a commit hook refused the work of ${name}`;
  return `the check failed with status ${failure.exitCode} on ${name} merged into ${base}`;
}

/** Merges the base into the session's worktree, so that the agent sees what failed, and asks it to mend that. */
export async function askToMend(session: BranchSession, env: Env, failure: MergeFailure): Promise<void> {
  const { name } = session;
  if (!session.running) {
    throw new SandmuxError(
      `${name} is not running, so it cannot be asked`,
      `Run \`sandmux restart ${name}\` and merge again.`,
    );
  }
  if (failure.outcome !== 'hook-failed') {
    const store = await openSessionStore(session, env);
    await takeCheckpoint(store, 'edits');
    await bringInBase(store);
    await takeCheckpoint(store, 'edits');
  }
  await sendPrompt(env, session, printable(promptFor(session.worktree.base, failure)));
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
