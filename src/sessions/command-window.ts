import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { NODE } from '../base/node-command.ts';
import { distFile, newSessionId, runDirOf } from '../base/paths.ts';
import { poll } from '../base/poll.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import { NotRunningError } from '../records/control.ts';
import type { Session } from '../records/session.ts';
import { claimRunDir, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { goToPane } from '../tmux/go-to.ts';
import { openWindow } from '../tmux/windows.ts';

/** What a window of sandmux's own is to show. The caller's environment goes with it, privately. */
type WindowJob = { env: Env; cwd: string } & ({ show: 'dashboard' } | { show: 'shell' | 'remote'; session: string });

/** Opens a window that runs `window.js`, and returns its pane once that has taken the job. */
export async function openCommandWindow(job: WindowJob): Promise<string> {
  const runDir = runDirOf(job.env, newSessionId());
  claimRunDir(job.env, { runDir, runtime: 'host' });
  try {
    writeFileSync(join(runDir, 'job.json'), JSON.stringify(job), { mode: 0o600 });
    const title = job.show === 'shell' ? 'shell' : 'sandmux';
    const { pane, pid } = await openWindow(job.env, title, [...NODE, distFile('window.js'), runDir]);
    const window = identify(pid);
    await poll(() => !ownerOf(runDir) || !isAlive(window));
    return pane;
  } finally {
    releaseRunDir(runDir);
  }
}

export function takeWindowJob(runDir: string): WindowJob {
  const job = JSON.parse(readFileSync(join(runDir, 'job.json'), 'utf8')) as WindowJob;
  releaseRunDir(runDir);
  return job;
}

/** Opens a window with a shell in the session's sandbox, and goes there. */
export async function openShell(session: Session, env: Env): Promise<void> {
  if (!session.running) throw new NotRunningError(session.name);
  await goToPane({ env }, await openCommandWindow({ show: 'shell', session: session.id, env, cwd: '/' }));
}
