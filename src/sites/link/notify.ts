import { closeSync, constants, openSync, writeSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import { userHome } from '../../base/paths.ts';
import { run } from '../../base/run.ts';
import { loadConfig } from '../../config/load.ts';
import type { Session, SessionState } from '../../records/session.ts';
import { findDashboard } from '../../tmux/dashboard-pane.ts';
import { answer, askTmux } from '../../tmux/tmux.ts';
import { isWatched } from '../../tmux/windows.ts';

/** A site decides how often a status changes, and must not start processes here at will. */
const BURST = { count: 5, ms: 10_000 };
const LEAST_CUSTOM_WORK_MS = 3000;
const COMMAND_TIME_LIMIT_MS = 30_000;

/** Tells the user that a remote session waits or has finished, as the supervisor of a local one does. */
export class Notifier {
  private recent: number[] = [];

  async tellOf(before: SessionState, session: Session, env: Env): Promise<void> {
    for (const [event, detail] of eventsBetween(before, session)) {
      this.recent = this.recent.filter((at) => Date.now() - at < BURST.ms);
      if (this.recent.length >= BURST.count) return;
      this.recent.push(Date.now());
      if (!(await isWatched(session.state.tmux))) await notify(session, event, detail, env);
    }
  }
}

function eventsBetween(before: SessionState, { state, agent }: Session): [event: string, detail: string][] {
  const isNew = ({ id }: { id: string }): boolean => !before.inbox.some((item) => item.id === id);
  const events = state.inbox.filter(isNew).map(({ kind, detail }): [string, string] => [kind, detail]);
  const wasInTurn = ['working', 'waiting'].includes(before.status) && !before.failedTurn;
  // The whole of a short turn may lie between two reports.
  const hadTurn = wasInTurn || (state.workedSeconds ?? 0) > (before.workedSeconds ?? 0);
  const wasAtWork = agent || Date.parse(state.since) - Date.parse(before.since) > LEAST_CUSTOM_WORK_MS;
  const isNewlyIdle = state.status === 'idle' && state.since !== before.since && !state.prompts?.length;
  if (isNewlyIdle && hadTurn && wasAtWork) events.push(['finished', 'It has finished']);
  const hasExited = state.exitCode !== null && before.exitCode === null && !state.interrupted;
  if (hasExited && (state.status === 'failed' || state.exitCode === 0)) events.push(['ended', 'Its command has ended']);
  return events;
}

/** What the site wrote reaches the command only in variables. */
async function notify(session: Session, event: string, detail: string, env: Env): Promise<void> {
  const { notifyCommand } = loadConfig(env);
  if (!notifyCommand) return event === 'ended' ? undefined : ring(session, env);
  await run('/bin/sh', ['-c', notifyCommand], {
    env: { ...env, SANDMUX_SESSION: session.name, SANDMUX_EVENT: event, SANDMUX_DETAIL: detail },
    ...{ cwd: userHome(env), detached: true, timeout: COMMAND_TIME_LIMIT_MS },
    stdio: 'ignore',
  });
}

/** In the session's window if it has one, else in the dashboard's. */
async function ring({ state: { tmux } }: Session, env: Env): Promise<void> {
  const pane = tmux?.pane ?? (await findDashboard({ env }))?.pane;
  const format = answer('#{pane_tty}');
  const tty = pane && (await askTmux({ env, socket: tmux?.socket }, ['display-message', '-p', '-t', pane, format]));
  if (!tty) return;
  const fd = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
  try {
    writeSync(fd, '\x07');
  } finally {
    closeSync(fd);
  }
}
