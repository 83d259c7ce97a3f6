import { execa } from 'execa';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { findHostProgram } from '../base/programs.ts';

/** A tmux server: the one at `socket`, else the one that tmux finds from the environment. */
export interface Server {
  env: Env;
  socket?: string;
  /** The working directory of a session that the command makes. tmux would expand formats in `-c`. */
  cwd?: string;
}

export class TmuxError extends SandmuxError {}

/** Runs the commands in one call, each given as its words, and returns what they print. */
export async function tmux(server: Server, ...commands: string[][]): Promise<string> {
  const { failed, stdout, stderr, originalMessage } = await execa(
    tmuxProgram(server.env),
    argumentsFor(server, commands),
    {
      env: server.env,
      extendEnv: false,
      cwd: server.cwd ?? '/',
      stdin: 'ignore',
      reject: false,
    },
  );
  if (failed) throw new TmuxError(`tmux: ${stderr || originalMessage}`, 'Run `sandmux doctor` to check tmux.');
  return stdout;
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
  const options = { env: server.env, extendEnv: false, stdio: 'inherit', reject: false } as const;
  process.exitCode = (await execa(tmuxProgram(server.env), args, options)).exitCode ?? 1;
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
function argumentsFor({ socket }: Server, commands: string[][]): string[] {
  const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]).slice(1);
  return ['-u', ...(socket ? ['-S', socket] : []), ...words];
}
