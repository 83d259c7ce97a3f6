import { isatty } from 'node:tty';
import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { openCommandWindow } from '../sessions/command-window.ts';
import { asDashboard, findDashboard } from '../tmux/dashboard-pane.ts';
import { callerClient, goToPane } from '../tmux/go-to.ts';
import { askTmux } from '../tmux/tmux.ts';

/** Goes to the dashboard that is open. Else it opens one: in this pane inside tmux, and in a new window from outside. */
export async function openDashboard(env: Env, cwd: string, { popup = false } = {}): Promise<void> {
  const hasTerminal = isatty(0) && isatty(1);
  if (!hasTerminal && (popup || !env.TMUX)) {
    throw new UsageError('the dashboard needs a terminal', 'In a script, use `sandmux list` and `sandmux new`.');
  }
  if (popup) return (await import('../dashboard/main.ts')).runDashboard(env, cwd, { popup });
  const open = await findDashboard({ env });
  if (!open && hasTerminal && env.TMUX && env.TMUX_PANE) return showDashboard(env, cwd);
  await goToPane({ env }, open?.pane ?? (await openCommandWindow({ show: 'dashboard', env, cwd })));
}

/** Runs the dashboard in this pane. With `detachAfter`, quitting returns the user to the shell that they came from. */
export async function showDashboard(env: Env, cwd: string, { detachAfter = false } = {}): Promise<void> {
  const pane = env.TMUX_PANE ?? '';
  await asDashboard({ env }, pane, async () => (await import('../dashboard/main.ts')).runDashboard(env, cwd, {}));
  if (!detachAfter) return;
  const client = await callerClient(env);
  if (client) await askTmux({ env }, ['detach-client', '-t', client]);
  await askTmux({ env }, ['set-option', '-p', '-t', pane, 'remain-on-exit', 'off']);
}
