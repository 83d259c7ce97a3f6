import { SandmuxError } from '../../base/errors.ts';
import { describeFailure } from '../../sessions/review/mend.ts';
import { isFailure, type MergeOptions, removeMerged, withBranch } from '../../sessions/review/merge.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { pickSession } from '../../sessions/tasks/pick.ts';
import { type JsonOption, note, report, warn } from '../output.ts';
import { onOutput } from '../review/check.ts';

type Options = JsonOption & Pick<MergeOptions, 'squash' | 'message' | 'force'> & { rm?: boolean };

export async function pick(wanted: string, options: Options): Promise<void> {
  const { env } = process;
  const session = withBranch(await findWork(env, wanted));
  const { name } = session;
  const { base } = session.worktree;
  const picked = await pickSession(session, env, { ...options, onProgress: note, onOutput });
  const { result, removed, remarks, left } = picked;
  const json = { session: name, base, ...result, removed };
  if (isFailure(result)) {
    if (result.outcome === 'hook-failed') onOutput(Buffer.from(`${result.output}\n`));
    report(options, json, () => '');
    throw new SandmuxError(
      describeFailure(session, result),
      `Nothing was merged or removed. To have the agent mend it, run \`sandmux merge ${name} --mend\`.`,
    );
  }
  if (result.outcome === 'merged') result.warnings.forEach(warn);
  remarks.forEach(note);
  if (left.length > 0) process.exitCode = 1;
  if (options.rm) {
    (await removeMerged(session, env, options)).forEach(note);
    removed.push(name);
  }
  const landed = result.outcome === 'merged' ? `Merged ${name} into ${base}.` : `${base} has all of ${name} already.`;
  report(options, json, () => (removed.length > 0 ? `${landed} Removed ${removed.join(', ')}.` : landed));
}
