import { shortenHome } from '../../base/paths.ts';
import { listSessions, toJson } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { type JsonOption, note, report, warn } from '../output.ts';

export async function list(options: JsonOption): Promise<void> {
  const { sessions, problems } = listSessions(process.env);
  for (const problem of problems) warn(problem);
  if (!options.json && sessions.length === 0) return note('there are no sessions. Start one with `sandmux new`.');
  const table = options.json ? undefined : await import('../table.ts');
  const header = ['NAME', 'AGENT', 'PROFILE', 'RUNTIME', 'STATUS', 'DIRECTORY'];
  report(options, sessions.map(toJson), () => table?.formatTable([header, ...sessions.map(row)]) ?? '');
}

function row({ name, program, profile, runtime, state, dir, worktree }: Session): string[] {
  return [
    ...[name, program, profile],
    runtime === 'host' ? 'host (no sandbox)' : runtime,
    state.exitCode === null ? state.status : `${state.status} (${state.exitCode})`,
    worktree ? `worktree on ${worktree.branch}` : shortenHome(dir, process.env),
  ];
}
