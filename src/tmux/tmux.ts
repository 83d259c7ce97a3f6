import type { Socket } from 'node:net';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { findHostProgram } from '../base/programs.ts';
import { spawn } from '../base/spawn.ts';

/** A tmux server: the one at `socket`, else the one that tmux finds from the environment. */
export interface Server {
  env: Env;
  socket?: string;
  /** The working directory of a session that the command makes. tmux would expand formats in `-c`. */
  cwd?: string;
}

export class TmuxError extends SandmuxError {}

/*
 * The user's hooks run as part of our own call. They can print into its output, give it a failing exit code, and hold it
 * up with a prompt. So our own lines carry a mark, and a last line shows that all our commands have succeeded.
 */
const MARK = 'sandmux>';
const DONE = 'sandmux-done';

/** A format whose output `tmux` returns, without whatever a hook prints beside it. */
export function answer(format: string): string {
  return MARK + format;
}

/** Runs the commands in one call, each given as its words, and returns what they print. */
export async function tmux(server: Server, ...commands: string[][]): Promise<string> {
  const lines = await runUntil(server, [...commands, ['display-message', '-p', DONE]], (line) => line === DONE);
  const isMarked = commands.flat().some((word) => word.startsWith(MARK));
  return (isMarked ? answersIn(lines) : lines.filter((line) => line !== DONE)).join('\n');
}

/** Like `tmux`, but returns with the first `answer`, while the hooks and commands after it go on. */
export async function firstAnswer(server: Server, ...commands: string[][]): Promise<string> {
  return answersIn(await runUntil(server, commands, (line) => line.startsWith(MARK)))[0] ?? '';
}

function answersIn(lines: string[]): string[] {
  return lines.filter((line) => line.startsWith(MARK)).map((line) => line.slice(MARK.length));
}

function runUntil(server: Server, commands: string[][], isLast: (line: string) => boolean): Promise<string[]> {
  const { env, cwd = '/' } = server;
  const client = spawn(tmuxProgram(env), argumentsFor(server, commands), {
    env,
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let [output, errors] = ['', ''];
  const lines = (): string[] => output.split('\n').slice(0, -1);
  return new Promise((resolve, reject) => {
    const fail = (reason: string): void =>
      reject(new TmuxError(`tmux: ${reason}`, 'Run `sandmux doctor` to check tmux.'));
    client.on('error', (error) => fail(error.message));
    client.on('close', (code, signal) =>
      code === 0 ? resolve(lines()) : fail(errors.trimEnd() || `it ended with ${signal ?? `status ${code}`}`),
    );
    client.stderr.setEncoding('utf8').on('data', (text: string) => (errors += text));
    client.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (!lines().some(isLast)) return;
      for (const handle of [client, client.stdout as Socket, client.stderr as Socket]) handle.unref();
      resolve(lines());
    });
  });
}

/** Like `tmux`, for a question whose answer is "nothing" when no server runs or the target is gone. */
export async function askTmux(server: Server, ...commands: string[][]): Promise<string> {
  try {
    return await tmux(server, ...commands);
  } catch (error) {
    if (error instanceof TmuxError) return '';
    throw error;
  }
}

/** Attaches this terminal to the pane's session, until the user detaches. */
export async function attachTerminal(server: Server, pane: string): Promise<void> {
  const args = argumentsFor(server, [['attach-session', '-t', pane]]);
  const options = { env: server.env, stdio: 'inherit' } as const;
  const { run } = await import('../base/run.ts');
  process.exitCode = (await run(tmuxProgram(server.env), args, options)).exitCode ?? 1;
}

export function tmuxProgram(env: Env): string {
  const file = findHostProgram('tmux', env);
  if (!file) throw new SandmuxError('tmux is not installed', 'Install it, as with `sudo apt install tmux`.');
  return file;
}

/** The socket of the server that the caller is inside of. */
export function socketAround(env: Env): string | undefined {
  return env.TMUX ? env.TMUX.split(',').slice(0, -2).join(',') || env.TMUX : undefined;
}

/** Without `-u`, tmux prints `_` for tabs and non-ASCII under `LANG=C`. A word's final `;` would end the command. */
function argumentsFor({ socket, env }: Server, commands: string[][]): string[] {
  const words = commands
    .flatMap(([name = '', ...args]) => [';', unaliased(name), ...args.map((word) => word.replace(/;$/, '\\;'))])
    .slice(1);
  // A site's server is sandmux's alone, so the configuration of the account there has no place in it.
  return ['-u', ...(env.SANDMUX_SITE_DIR ? ['-f', '/dev/null'] : []), ...(socket ? ['-S', socket] : []), ...words];
}

/** A `command-alias` can replace a command under its full name. tmux also knows it by a prefix, which nobody aliases. */
export function unaliased(name: string): string {
  return name.replace(/^([a-z]+-[a-z]+)[a-z]$/, '$1');
}
