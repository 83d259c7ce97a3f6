import { readdirSync, readFileSync } from 'node:fs';
import type { Contents, RunningProcess, SandboxSpec } from '../runtime.ts';
import { attempt, InsideView, usedBytes } from './inside-view.ts';

type Entry = RunningProcess & { session: number; startedAt: number };

/** What a sandbox holds now. `helpers` is how many of its processes, always its first, are sandmux's own. */
export function contentsOfSandbox(
  rootPid: number | undefined,
  spec: SandboxSpec,
  helpers: number,
): Contents | undefined {
  const targets = spec.mounts.map(({ target }) => target);
  const view = rootPid === undefined ? undefined : attempt(() => new InsideView(rootPid, targets));
  if (!view) return undefined;
  try {
    return {
      processes: oldestFirst(view.pids(), (pid) => view.read(pid, 'stat')).slice(helpers),
      ramDisks: [...view.ramDisksByPath].map(([path, held]) => ({
        path,
        bytes: usedBytes(held),
        names: attempt(() => readdirSync(held)),
      })),
    };
  } finally {
    view.close();
  }
}

/** A command on the host, with all that is in its terminal's session or below it. */
export function contentsOfCommand(commandPid: number): Contents | undefined {
  const pids = attempt(() => readdirSync('/proc'))?.filter((name) => /^\d+$/.test(name));
  if (!pids?.length) return undefined;
  const members = new Set<number>();
  const processes = oldestFirst(pids, (pid) => attempt(() => readFileSync(`/proc/${pid}/stat`, 'latin1'))).filter(
    ({ pid, parent, session }) => (session === commandPid || members.has(parent)) && members.add(pid),
  );
  return { processes, ramDisks: [] };
}

function oldestFirst(pids: string[], readStat: (pid: string) => string | undefined): Entry[] {
  const entries = pids.flatMap((pid): Entry[] => {
    const [, name = '', rest] = /\((.*)\) (.*)/s.exec(readStat(pid) ?? '') ?? [];
    const fields = rest?.split(' ');
    // A process whose first thread has ended shows as a zombie while its other threads go on.
    if (!fields || (/[ZX]/.test(fields[0] ?? '') && Number(fields[17]) <= 1)) return [];
    const [parent, session, startedAt] = [Number(fields[1]), Number(fields[3]), Number(fields[19])];
    return [{ pid: Number(pid), id: `${pid}:${startedAt}`, name, parent, session, startedAt }];
  });
  return entries.sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}
