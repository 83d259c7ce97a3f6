// A session's screen and its shells, each on a terminal at the site whose bytes go over the call's stream.
import { pipeline } from 'node:stream/promises';
import { int } from 'zod/mini';
import { type Env, pickEnv } from '../../base/env.ts';
import { distFile, newSessionId, runDirOf } from '../../base/paths.ts';
import { run } from '../../base/run.ts';
import { NotRunningError, request } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';
import { type AnyOperation, type AtSite, operation, sessionAt } from '../../sites/operation.ts';
import { storeCopy } from '../../supervisor/terminal/paste/images.ts';
import { askTmux, tmux, tmuxProgram } from '../../tmux/tmux.ts';
import { UNSEEN } from '../../tmux/windows.ts';

export interface Size {
  columns: number;
  rows: number;
}

export interface View {
  size: Size;
  history: boolean;
  /** What was typed while the session slept or started, in Latin-1. */
  keys?: string;
}

/** What the laptop tells a terminal besides keys. */
export interface TerminalNote {
  size?: Size;
  isWatched?: boolean;
  /** One whose path has been pasted, with the name that the paste has for its copy. */
  image?: { copy: string; base64: string };
}

/** The laptop's end is a pane of tmux too. Without the alternate screen, what scrolls off reaches its history. */
const SERVER_OPTIONS = [
  ['escape-time', '0'],
  ['extended-keys', 'on'],
  ['focus-events', 'on'],
  ['set-clipboard', 'on'],
  ['terminal-overrides[90]', 'xterm*:smcup@:rmcup@:indn@'],
];
const CLIENT_FEATURES = 'RGB,extkeys,focus,clipboard,usstyle';
/** So that every key is the agent's. */
const VIEW_OPTIONS = [
  ['status', 'off'],
  ['prefix', 'None'],
  ['prefix2', 'None'],
  ['key-table', 'none'],
];

/**
 * Shows the session's window until it closes or the caller hangs up. It does so through a tmux session that has only
 * that window, so that keys can never reach another.
 */
export const viewAtSite = operation('view', int(), async (options: View, at) => {
  const session = sessionAt(at);
  const place = session.running ? session.state.tmux : undefined;
  if (!place) throw new NotRunningError(session.name);
  // The window must open even if they cannot be taken.
  if (options.keys) await request(session, 'typedMeanwhile', options.keys).catch(() => undefined);
  const server = { env: at.env, socket: place.socket };
  const view = `view-${newSessionId()}`;
  try {
    await tmux(
      server,
      ...SERVER_OPTIONS.map((option) => ['set-option', '-sq', ...option]),
      ['new-session', '-d', '-s', view, '--', 'cat', '-'],
      ['link-window', '-k', '-s', place.pane, '-t', `=${view}:^`],
      ...VIEW_OPTIONS.map((option) => ['set-option', '-t', `=${view}:`, ...option]),
    );
    if (options.history) at.stream.write(await historyOf(server, place.pane, options.size));
    at.onNote((note) => {
      const { isWatched, image } = note as TerminalNote;
      if (image) keepImage(image, at);
      if (isWatched !== undefined) void markSeen(session, isWatched, at.env);
    });
    await markSeen(session, true, at.env);
    const attach = ['attach-session', '-t', `=${view}`, ';', 'set-option', 'destroy-unattached', 'on'];
    const args = ['-u', '-S', place.socket, '-T', CLIENT_FEATURES, ...attach];
    return await onTerminal(tmuxProgram(at.env), args, options.size, at);
  } finally {
    await askTmux(server, ['kill-session', '-t', `=${view}`]);
  }
});

/** Runs `sandmux shell` there, and gives its exit code. Without a terminal, its stderr comes as notes in base64. */
export const shellAtSite = operation('shell', int(), async ({ argv, size }: { argv: string[]; size?: Size }, at) => {
  const args = [distFile('sandmux.js'), 'shell', sessionAt(at).id, '--', ...argv];
  if (size) return onTerminal(process.execPath, args, size, at);
  const child = run(process.execPath, args, { env: at.env, stdin: 'pipe', buffer: false, cancelSignal: at.signal });
  at.stream.pipe(child.stdin.on('error', () => undefined));
  child.stderr.on('data', (data: Buffer) => at.note(data.toString('base64')));
  const [{ exitCode }] = await Promise.all([child, pipeline(child.stdout, at.stream)]);
  return exitCode ?? 1;
});

export const terminalOperations: AnyOperation[] = [viewAtSite, shellAtSite];

/** A window that is open on the laptop but out of view does not keep the session from hibernating. */
export async function markSeen({ state: { tmux: place } }: Session, isWatched: boolean, env: Env): Promise<void> {
  const value = isWatched ? '0' : '1';
  if (place) await askTmux({ env, socket: place.socket }, ['set-option', '-w', '-t', place.pane, UNSEEN, value]);
}

function keepImage({ copy, base64 }: NonNullable<TerminalNote['image']>, { env, id }: AtSite): void {
  try {
    storeCopy(runDirOf(env, id), copy, Buffer.from(base64, 'base64'));
  } catch {
    // The agent says that it finds no such file, and the window stays open.
  }
}

/** The lines above the screen, and enough empty ones to push them into the history at the other end. */
async function historyOf(server: { env: Env; socket: string }, pane: string, { rows }: Size): Promise<string> {
  if ((await askTmux(server, ['display-message', '-p', '-t', pane, '#{history_size}'])) === '0') return '';
  const lines = await askTmux(server, ['capture-pane', '-p', '-e', '-J', '-S', '-', '-E', '-1', '-t', pane]);
  return `${lines.replaceAll('\n', '\r\n')}\x1b[0m${'\r\n'.repeat(rows)}`;
}

async function onTerminal(file: string, args: string[], size: Size, at: AtSite): Promise<number> {
  const { Pty } = await import('../../runtimes/pty.ts');
  const { stream } = at;
  const pty = new Pty({ file, args, env: pickEnv(at.env), cwd: '/' }, size, (data) => {
    if (stream.writable && !stream.write(data)) pty.setFlowing(false);
  });
  stream.on('drain', () => pty.setFlowing(true));
  stream.on('data', (keys: Buffer) => void pty.write(keys));
  at.onNote((note) => {
    const resized = (note as TerminalNote).size;
    if (resized) pty.resize(resized.columns, resized.rows);
  });
  at.note('ready');
  const exitCode = await Promise.race([pty.exited, at.hungUp.then(() => undefined)]);
  if (exitCode !== undefined) return exitCode;
  pty.setFlowing(true);
  process.kill(pty.pid, 'SIGHUP');
  return pty.exited;
}
