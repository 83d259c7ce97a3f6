import { commitSession } from '../../sessions/review/commit.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { report, warn, type JsonOption } from '../output.ts';

export async function commit(name: string, options: JsonOption & { message?: string }): Promise<void> {
  const session = await findWork(process.env, name);
  const result = await commitSession(session, process.env, options.message);
  result.warnings.forEach(warn);
  report(options, { session: session.name, ...result }, () =>
    result.commit
      ? `Committed ${result.commit.slice(0, 8)} on ${result.branch ?? 'a detached HEAD'}.`
      : `${session.name} has nothing to commit.`,
  );
}
