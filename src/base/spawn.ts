// Node's own way to start a process, for the path of a session's start, with tmux and git, and for the guest. Loading
// execa takes about 40 ms and each call some more, and the guest is one small file. All other code uses `run.ts`.
import { execFile } from 'node:child_process';
import type { Env } from './env.ts';

export { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';

/** Runs a program to its end, for a minute at most. `output` is its stdout, or its stderr if it failed. It never throws. */
export function call(file: string, args: string[], env: Env): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve) => {
    execFile(file, args, { env, cwd: '/', timeout: 60_000, killSignal: 'SIGKILL' }, (error, stdout, stderr) =>
      resolve({ ok: !error, output: (error ? stderr || 'It gave no answer.' : stdout).trim() }),
    );
  });
}
