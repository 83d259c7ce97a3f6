import { closeSync, openSync } from 'node:fs';
import type { Env } from './env.ts';
import { type ChildProcess, spawn } from './spawn.ts';

export interface Plumbing {
  input?: string | Buffer;
  /** In place of `input`, and of the `stdout` that is given back, for what is too large to hold. */
  inputFile?: string;
  outputFile?: string;
}

interface CollectOptions extends Plumbing {
  env: Env;
  cwd: string;
  /** Lets it finish when this process ends. */
  detached: boolean;
  timeout: number;
}

export interface Collected {
  /** -1 if it could not start, or was ended by a signal. */
  code: number;
  stdout: Buffer;
  stderr: string;
  /** How it ended, for where it has said nothing itself. */
  ending: string;
}

const attached = new Set<ChildProcess>();
process.once('exit', () => attached.forEach((child) => child.kill()));

/** Runs a program to its end, and gives all that it printed. It never throws. */
export function collect(
  file: string,
  args: string[],
  { input, inputFile, outputFile, timeout, ...options }: CollectOptions,
): Promise<Collected> {
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  return new Promise<Pick<Collected, 'code' | 'ending'>>((resolve, reject) => {
    const from = inputFile ? openSync(inputFile, 'r') : input === undefined ? 'ignore' : 'pipe';
    const to = outputFile ? openSync(outputFile, 'w') : 'pipe';
    const child = spawn(file, args, { ...options, stdio: [from, to, 'pipe'] });
    for (const end of [from, to]) if (typeof end === 'number') closeSync(end);
    const timer = setTimeout(() => child.kill(), timeout);
    if (!options.detached) attached.add(child);
    child.stdin?.on('error', () => undefined).end(input);
    child.stdout?.on('data', (data: Buffer) => stdout.push(data));
    child.stderr?.on('data', (data: Buffer) => stderr.push(data));
    child.on('error', reject).on('close', (code, signal) => {
      clearTimeout(timer);
      attached.delete(child);
      const ending = child.killed
        ? `It gave no answer in ${timeout / 1000} s.`
        : `It ended with ${signal ?? `status ${code}`}.`;
      resolve({ code: code ?? -1, ending });
    });
  })
    .catch((error: Error) => ({ code: -1, ending: error.message }))
    .then((result) => ({ ...result, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }));
}
