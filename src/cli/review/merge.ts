import { describeError, SandmuxError } from '../../base/errors.ts';
import { askToResolveConflicts, describeFailure } from '../../sessions/review/mend.ts';
import {
  isFailure,
  mergeSession,
  removeMerged,
  withBranch,
  type BranchSession,
  type MergeFailure,
} from '../../sessions/review/merge.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { note, report, warn, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { onOutput } from './check.ts';

interface Options extends JsonOption {
  squash?: boolean;
  message?: string;
  rm?: boolean;
  mend?: boolean;
  force?: boolean;
}

/** Stops at the first session that cannot land. */
export async function merge(names: string[], options: Options): Promise<void> {
  const { env } = process;
  const found: BranchSession[] = [];
  for (const name of names) found.push(withBranch(await findWork(env, name)));
  const sessions = [...new Map(found.map((session) => [session.id, session])).values()];
  const results = sessions.map(({ name, worktree }) => ({ session: name, base: worktree.base, outcome: 'not-tried' }));
  try {
    for (const [index, session] of sessions.entries()) {
      const entry = results[index] ?? {};
      const result = await mergeSession(session, env, { ...options, onProgress: note, onOutput }).catch(
        (error: unknown) => {
          Object.assign(entry, { outcome: 'error', error: describeError(error) });
          throw error;
        },
      );
      Object.assign(entry, result);
      if (isFailure(result)) return await stopAt(session, result, sessions.slice(index + 1), options);
      if (result.outcome === 'merged') result.warnings.forEach(warn);
      const { name, worktree } = session;
      const line =
        result.outcome === 'merged'
          ? `Merged ${name} into ${worktree.base}.`
          : `${worktree.base} has all of ${name} already.`;
      if (!options.json) report(options, undefined, () => line);
      if (!options.rm) continue;
      for (const remark of await removeMerged(session, env, options)) note(remark);
      note(`removed ${name}`);
    }
  } finally {
    report(options, results, () => '');
  }
}

async function stopAt(
  session: BranchSession,
  failure: MergeFailure,
  rest: BranchSession[],
  options: Options,
): Promise<void> {
  const { name, worktree, running } = session;
  if (failure.outcome === 'hook-failed') onOutput(Buffer.from(`${failure.output}\n`));
  const cause = describeFailure(session, failure);
  const question = `Send this to ${name} to mend?`;
  const mend = options.mend ?? (running && !options.json && (await terminalPrompter()?.confirm(question, [cause])));
  const cure = [
    `${name} was not merged, and ${worktree.base} stays where it was.`,
    rest.length > 0 && `Not tried: ${rest.map((other) => other.name).join(', ')}.`,
    mend
      ? await askToResolveConflicts(session, process.env, failure)
      : `To have the agent mend it, run \`sandmux merge ${name} --mend\`.`,
  ];
  throw new SandmuxError(cause, cure.filter(Boolean).join('\n'));
}
