import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Contents, RunningProcess, SandboxSpec } from '../runtime.ts';
import { attempt, InsideView, usedBytes } from './inside-view.ts';

const TICKS_PER_SECOND = 100;

/** What a sandbox holds now. `helpers` is how many of its processes, always its first, are sandmux's own. */
export function contentsOfSandbox(
  rootPid: number | undefined,
  spec: Pick<SandboxSpec, 'mounts'>,
  helpers: number,
): Contents | undefined {
  const targets = spec.mounts.map(({ target }) => target);
  const view = rootPid === undefined ? undefined : attempt(() => new InsideView(rootPid, targets));
  if (!view) return undefined;
  try {
    return {
      processes: oldestFirst(view.proc).slice(helpers),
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
  const members = new Set<number>();
  const processes = oldestFirst('/proc').filter(
    ({ pid, parent, session }) => (session === commandPid || members.has(parent)) && members.add(pid),
  );
  return processes.length > 0 ? { processes, ramDisks: [] } : undefined;
}

function oldestFirst(proc: string): (RunningProcess & { session: number })[] {
  const pids = attempt(() => readdirSync(proc))?.filter((name) => /^\d+$/.test(name)) ?? [];
  const entries = pids.flatMap((pid) => {
    const [, name = '', rest] =
      /\((.*)\) (.*)/s.exec(attempt(() => readFileSync(`${proc}/${pid}/stat`, 'utf8')) ?? '') ?? [];
    const field = (index: number): number => Number(rest?.split(' ')[index]);
    // A process whose first thread has ended shows as a zombie while its other threads go on.
    if (!rest || (/^[ZX]/.test(rest) && field(17) <= 1)) return [];
    return {
      ...{ pid: Number(pid), parent: field(1), group: field(2), session: field(3), name },
      ...{ id: `${pid}:${field(19)}`, startedAt: field(19) / TICKS_PER_SECOND },
      readsPipe: /^(pipe|socket):/.test(attempt(() => readlinkSync(`${proc}/${pid}/fd/0`)) ?? ''),
    };
  });
  return entries.sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}
