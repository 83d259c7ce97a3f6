import type { Env } from '../base/env.ts';
import { NotRunningError } from '../records/control.ts';
import type { Session } from '../records/session.ts';
import { goToPane } from '../tmux/go-to.ts';
import { openCommandWindow } from './command-window.ts';

/** Opens a window with a shell in the session's sandbox, and goes there. */
export async function openShell(session: Session, env: Env): Promise<void> {
  if (!session.running) throw new NotRunningError(session.name);
  await goToPane({ env }, await openCommandWindow({ show: 'shell', session: session.id, env, cwd: '/' }));
}
