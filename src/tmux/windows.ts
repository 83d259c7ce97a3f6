import { existsSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { userHome } from '../base/paths.ts';
import { identify, type ProcessIdentity } from '../base/process-identity.ts';
import { findDashboard } from './dashboard-pane.ts';
import { answer, askTmux, firstAnswer, type Server, socketAround, tmux, TmuxError, unaliased } from './tmux.ts';

/** Where a session is shown. Ids start again with each server, so the server's identity belongs to it. */
export interface Pane {
  socket: string;
  server: ProcessIdentity;
  window: string;
  pane: string;
}

const OWN_SESSION = 'sandmux';
const RACE_LOST =
  /duplicate session|can't find|server exited|lost server|no server running|no current target|error connecting/;

/**
 * Runs a command in a new window: in the caller's tmux session, else in the dashboard's, else in one of sandmux's own.
 * tmux runs a command of several words without a shell, and expands nothing in it. It does expand the title, which
 * must therefore be a fixed word.
 */
export async function openWindow(env: Env, title: string, argv: string[]): Promise<{ pane: string; pid: number }> {
  const server = { env, cwd: existsSync(userHome(env)) ? userHome(env) : '/' };
  const window = ['-d', '-P', '-F', answer('#{pane_id} #{pane_pid}'), '-n', title, '--', ...argv];
  for (let attempt = 1; ; attempt++) {
    try {
      const session = await sessionForWindows(env);
      const commands = session ? [['new-window', '-t', `${session}:`, ...window]] : await newSession(server, window);
      const [pane = '', pid] = (await firstAnswer(server, ...commands)).split(' ');
      return { pane, pid: Number(pid) };
    } catch (error) {
      // Another sandmux may be making that session just now, or its last window may just have closed.
      if (!(error instanceof TmuxError && RACE_LOST.test(error.message)) || attempt === 5) throw error;
    }
  }
}

async function sessionForWindows(env: Env): Promise<string | undefined> {
  const ownSession = ['list-sessions', '-F', answer('#{session_id}'), '-f', `#{==:#{session_name},${OWN_SESSION}}`];
  const known = (await callerSession(env)) ?? (await findDashboard({ env }))?.session;
  return known ?? ((await askTmux({ env }, ownSession)) || undefined);
}

export async function callerSession(env: Env): Promise<string | undefined> {
  if (!env.TMUX) return undefined;
  const target = env.TMUX_PANE ? ['-t', env.TMUX_PANE] : [];
  return (await askTmux({ env }, ['display-message', '-p', ...target, answer('#{session_id}')])) || undefined;
}

async function newSession(server: Server, window: string[]): Promise<string[][]> {
  const { columns, rows } = process.stderr;
  const size = columns && rows ? ['-x', String(columns), '-y', String(rows)] : [];
  const isNewServer = (await askTmux(server, ['display-message', '-p', answer('#{pid}')])) === '';
  // These belong to the whole server, so they are set only in one that sandmux starts. Shift-Enter needs the last two.
  const serverOptions = [
    ['set-option', '-sq', 'exit-unattached', 'off'],
    ['set-option', '-sq', 'extended-keys', 'on'],
    ['set-option', '-saq', 'terminal-features', 'xterm*:extkeys'],
  ];
  return [
    ...(isNewServer ? serverOptions : []),
    ['new-session', '-s', OWN_SESSION, ...size, ...window],
    ['set-option', '-t', `=${OWN_SESSION}:`, 'destroy-unattached', 'off'],
  ];
}

/** Marks the window that this process runs in as sandmux's, and says where it is. */
export async function claimWindow(paneEnv: Env, id: string): Promise<Pane> {
  const pane = paneEnv.TMUX_PANE ?? '';
  const socket = socketAround(paneEnv) ?? '';
  const place = await tmux(
    { env: paneEnv, socket },
    ['set-option', '-w', '-t', pane, '@sandmux', id],
    ['set-option', '-p', '-t', pane, 'remain-on-exit', 'off'],
    ['set-option', '-p', '-t', pane, 'allow-rename', 'off'],
    ['set-option', '-pq', '-t', pane, 'allow-passthrough', 'off'],
    ['display-message', '-p', '-t', pane, answer('#{window_id} #{pid}')],
  );
  const [window = '', serverPid] = place.split(' ');
  return { socket, server: identify(Number(serverPid)), window, pane };
}

/**
 * Names the pane's window, unless the user has moved the pane into one of their own, and returns the window's id. The
 * name goes by way of an option, because tmux would run a `#(command)` in a name that it is given directly.
 */
export function nameWindow({ socket, pane }: Pane, id: string, name: string): Promise<string> {
  const rename = `${unaliased('rename-window')} -t ${pane} '#{@sandmux-name}'`;
  return askTmux(
    { env: process.env, socket },
    ['set-option', '-p', '-t', pane, '--', '@sandmux-name', name.replaceAll('#[', '# [')],
    ['if-shell', '-F', '-t', pane, `#{==:#{@sandmux},${id}}`, rename],
    ['display-message', '-p', '-t', pane, answer('#{window_id}')],
  );
}

/** An option of the tmux session through which a laptop shows a window, set while nobody looks at it there. */
export const UNSEEN = '@sandmux-unseen';

/** Whether a person has the pane's window in front of them. */
export async function isWatched(place: Pane | undefined): Promise<boolean> {
  if (!place) return false;
  const format = answer(`#{?#{||:#{client_control_mode},#{${UNSEEN}}},,#{window_id}}`);
  const server = { env: process.env, socket: place.socket };
  return (await askTmux(server, ['list-clients', '-F', format])).split('\n').includes(place.window);
}
