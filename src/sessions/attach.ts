import type { Env } from '../base/env.ts';
import { poll } from '../base/poll.ts';
import { NotRunningError, QueuedError } from '../records/control.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { goToPane } from '../tmux/go-to.ts';
import { wakeSession } from './hibernation.ts';

/**
 * Goes to a running session's window, and wakes it. The caller restarts one that has stopped, since that may need to ask.
 * The window comes first, because it keeps the keys that the user types during a wake.
 */
export async function attachSession(wanted: Session, env: Env, onShown?: () => void): Promise<void> {
  if (wanted.site) return (await import('./sites/window.ts')).attachRemote(wanted, env, onShown);
  const { id, name } = wanted;
  const found = await poll(() => {
    const session = readSession(env, id);
    if (session?.state.queued) throw new QueuedError(session);
    return session?.running ? session.state.tmux && { session, place: session.state.tmux } : { place: undefined };
  });
  if (!found?.place) throw new NotRunningError(name);
  const shown = goToPane({ env, socket: found.place.socket }, found.place.pane).then(onShown);
  const woken = wakeSession(found.session, env, 'launched');
  await Promise.allSettled([shown, woken]);
  await Promise.all([shown, woken]);
}
