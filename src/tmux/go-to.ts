import { isatty } from 'node:tty';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';
import { answer, askTmux, attachTerminal, type Server, socketAround, tmux } from './tmux.ts';
import { callerSession } from './windows.ts';

/** Selects the pane and brings the caller to it: by moving their client, or from outside tmux by attaching. */
export async function goToPane(server: Server, pane: string): Promise<void> {
  const { env, socket } = server;
  const around = socketAround(env);
  if (around && socket && realPath(around) !== realPath(socket)) {
    throw new SandmuxError(
      'that session is in another tmux server',
      `From outside tmux, run: tmux -S ${socket} attach`,
    );
  }
  await tmux(server, ['select-window', '-t', pane], ['select-pane', '-t', pane]);
  if (around) {
    const client = await callerClient(env);
    if (client) await tmux(server, ['switch-client', '-c', client, '-t', pane]);
  } else if (isatty(0) && isatty(1)) {
    await attachTerminal(server, pane);
  }
}

/** The terminal that last typed in the caller's session. A bare `switch-client` might pick a control-mode client. */
export async function callerClient(env: Env): Promise<string | undefined> {
  const session = await callerSession(env);
  if (!session) return undefined;
  const format = answer('#{?client_control_mode,,#{client_activity} #{client_name}}');
  const clients = (await askTmux({ env }, ['list-clients', '-t', session, '-F', format])).split('\n');
  return clients.sort().at(-1)?.split(' ')[1];
}
