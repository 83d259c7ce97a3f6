import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { findSession, listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { describeFailure } from '../../sessions/review/mend.ts';
import { withBranch } from '../../sessions/review/merge.ts';
import { followMove } from '../../sessions/review/moved.ts';
import { describeSync, type SyncOptions, type SyncResult, syncSession } from '../../sessions/review/sync.ts';
import { note, report, warn, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

type Options = JsonOption & SyncOptions & { all?: boolean };

/** The sessions do not depend on each other, so one that fails does not stop the rest. */
export async function sync(names: string[], options: Options): Promise<void> {
  const results = [];
  for (const session of chosen(names, options)) {
    const result = await syncOne(session, options).catch((error: unknown) => {
      fail(error);
      return { outcome: 'error', error: describeError(error) };
    });
    results.push({ session: session.name, base: session.worktree?.base ?? null, ...result });
  }
  report(options, results, () => '');
}

function chosen(names: string[], { all }: Options): Session[] {
  const { env } = process;
  const { sessions } = listSessions(env);
  if (Boolean(all) === names.length > 0) {
    throw new UsageError(all ? '--all takes no names' : 'no session is named', 'Give names, or --all.');
  }
  if (!all) return [...new Set(names.map((name) => findSession(env, name, sessions)))];
  // One that waits for its place gets its worktree, from the base as it is then, when it starts.
  const found = sessions.filter(({ worktree, state }) => worktree && !(state.queued && !state.conflicts));
  if (found.length === 0) note('no session has a worktree to sync');
  return found;
}

async function syncOne(found: Session, options: Options): Promise<SyncResult> {
  const { env } = process;
  const session = withBranch(await followMove(found, env), 'sync');
  const result = await syncSession(session, { env, prompter: terminalPrompter() }, options);
  if (result.outcome === 'synced') result.warnings.forEach(warn);
  if (result.outcome === 'conflict' && !result.asked) {
    const cure = `Nothing was changed. To have the agent mend it, run \`sandmux sync ${session.name} --mend\`.`;
    fail(new SandmuxError(describeFailure(session, result), cure));
  } else if (!options.json) report(options, undefined, () => describeSync(session, result));
  return result;
}

function fail(error: unknown): void {
  note(describeError(error));
  process.exitCode = 1;
}
