import { execa, type Options, type ResultPromise } from 'execa';
import type { Env } from './env.ts';
import { SandmuxError } from './errors.ts';

/**
 * Starts a program with exactly this environment. Unless told otherwise it reads nothing, and runs in `/`, where no
 * sandbox can have left settings for it. The result says whether it failed; nothing is thrown.
 */
export function run<const Given extends Options>(
  file: string,
  args: string[],
  options: Given & { env: Env },
): ResultPromise<Given & { reject: false }> {
  const stdin = options.stdio === undefined && options.input === undefined ? { stdin: 'ignore' } : {};
  const all = { cwd: '/', ...stdin, ...options, extendEnv: false, reject: false } as Options;
  return execa(file, args, all) as never;
}

/** Opens a file in `$VISUAL` or `$EDITOR`, on this terminal. */
export async function runEditor(file: string, env: Env): Promise<void> {
  const editor = env.VISUAL || env.EDITOR || 'vi';
  // Ctrl-C in the editor reaches this process too.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  // The variable is a shell command by convention, such as `code --wait`. The file's name stays an argument.
  const { failed } = await run('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { env, cwd: '.', stdio: 'inherit' });
  process.off('SIGINT', ignore);
  if (failed) throw new SandmuxError(`${editor} failed`, 'Set $EDITOR to an editor that you have.');
}
