import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { distFile } from '../base/paths.ts';
import { newSessionId, runDirOf } from '../base/run-dir.ts';
import { poll } from '../base/poll.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import { claimRunDir, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { openWindow } from '../tmux/windows.ts';
import { NODE } from './supervisor-window.ts';

/** What a window of sandmux's own is to show. The caller's environment goes with it, privately. */
export type WindowJob = { env: Env; cwd: string } & ({ show: 'dashboard' } | { show: 'shell'; session: string });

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
