import { shortenHome } from '../../base/paths.ts';
import { listSessions, toJson } from '../../records/list.ts';
import { hibernationText, type Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withCurrentBases } from '../../sessions/review/bases.ts';
import { limitText } from '../../usage/retry-time.ts';
import { type JsonOption, note, report, warn } from '../output.ts';

export async function list(options: JsonOption): Promise<void> {
  const { sessions: listed, problems } = listSessions(process.env);
  const sessions = await withCurrentBases(listed, process.env);
  for (const problem of problems) warn(problem);
  if (!options.json && sessions.length === 0) return note('there are no sessions. Start one with `sandmux new`.');
  const table = options.json ? undefined : await import('../table.ts');
  const header = ['NAME', 'AGENT', 'PROFILE', 'RUNTIME', 'STATUS', 'DIRECTORY', 'NOTES'];
  report(options, sessions.map(toJson), () => table?.formatTable([header, ...sessions.map(row)]) ?? '');
}

function row({ name, program, profile, runtime, state, dir, worktree, site }: Session): string[] {
  return [
    ...[name, program, profile],
    `${runtime}${site ? ` on ${site}` : ''}${isSandboxed({ runtime }) ? '' : ' (no sandbox)'}`,
    state.status === 'failed' && state.exitCode !== null ? `failed (${state.exitCode})` : state.status,
    worktree ? `worktree on ${worktree.branch}` : shortenHome(dir, process.env),
    [
      ...(state.unreachable ? ['unreachable'] : []),
      ...[state.progress ?? state.error ?? []].flat(),
      ...(state.hibernated ? [hibernationText(state.hibernated)] : []),
      ...(state.queued ? ['queued'] : []),
      ...(state.retryAt ? [limitText(state.retryAt)] : []),
      ...state.inbox.slice(0, 1).map(({ kind, detail }) => (kind === 'error' && state.failedTurn?.cause) || detail),
      ...(state.conflicts?.found ?? []).map((conflict) => `conflicts with ${conflict.with}`),
      ...state.ports.map(({ sandbox, host }) => `port ${sandbox} at localhost:${host}`),
    ].join('; '),
  ];
}
