// A remote session gets its window when it is first attached to, so that the others cost this machine no process.
import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { poll } from '../../base/poll.ts';
import { identify } from '../../base/process-identity.ts';
import { printable } from '../../base/text.ts';
import { NotRunningError, QueuedError } from '../../records/control.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { showInWindowName } from '../../records/window-name.ts';
import { callSite } from '../../sites/client.ts';
import { REACH } from '../../sites/link/requests.ts';
import { reviveLink } from '../../sites/link/revive.ts';
import { changeState } from '../../sites/state.ts';
import { openSite } from '../../sites/table.ts';
import { keysIn } from '../../supervisor/features/interaction/keys.ts';
import { goToPane } from '../../tmux/go-to.ts';
import { claimWindow, isWatched } from '../../tmux/windows.ts';
import { openCommandWindow } from '../command-window.ts';
import { wakeSession } from '../hibernation.ts';
import { sendPastedImages } from './pasted-images.ts';
import { viewAtSite } from './terminal-at-site.ts';
import { RemoteTerminal } from './terminal.ts';

const WINDOW_MS = 20_000;
const LOOK_EVERY_MS = 250;
/** Only hibernation depends on it, which takes minutes. */
const WATCHED_EVERY_MS = 30_000;
const ASLEEP_EVERY_MS = 1000;
const ASLEEP = 'hibernated. Press a key to wake it.';
const WAKING = 'waking. What you type is kept.';

/** As on this machine, the window comes first, because it keeps the keys that the user types during a wake. */
export async function attachRemote(found: Session, env: Env, onShown?: () => void): Promise<void> {
  const { id, name, site } = found;
  if (!readSession(env, id)?.state.tmux) await callSite(env, { site }, REACH, null);
  const session = readSession(env, id);
  if (!session?.running) throw new NotRunningError(name);
  if (session.state.queued) throw new QueuedError(session);
  const place = await openRemoteWindow(id, env);
  if (!place) throw new NotRunningError(name);
  await goToPane({ env, socket: place.socket }, place.pane);
  onShown?.();
  const woken = session.state.unreachable ? session : await wakeSession(session, env, 'launched');
  if (woken.state.queued) throw new QueuedError(woken);
}

/** Gives the session's window, which it opens unless there is one. It gives nothing if the session ends first. */
export async function openRemoteWindow(id: string, env: Env): Promise<Session['state']['tmux']> {
  if (!readSession(env, id)?.state.tmux) await openCommandWindow({ show: 'remote', session: id, env, cwd: '/' });
  const found = await poll(() => {
    const session = readSession(env, id);
    return session?.running ? session.state.tmux && { place: session.state.tmux } : { place: undefined };
  }, WINDOW_MS);
  return found?.place;
}

/** Shows the session in this pane, through every loss of contact, until it ends. Closing the pane leaves it running. */
export async function showRemote(id: string, env: Env): Promise<void> {
  const [tmux, window] = [await claimWindow(env, id), identify(process.pid)];
  // Two commands may have opened a window at once.
  await changeState(env, id, ({ state }) => (state.window ? undefined : { tmux, window }));
  const first = readSession(env, id);
  if (first?.state.window?.pid !== window.pid) return;
  await showInWindowName(first);
  const terminal = new RemoteTerminal(first, env);
  if (first.agent) sendPastedImages(terminal, env, showNotice);
  setInterval(async () => terminal.tell({ isWatched: await isWatched(tmux) }), WATCHED_EVERY_MS).unref();
  // An open call would keep the pod of a hibernated session.
  const letsGo = (await openSite(env, first.site ?? '')).suspend !== undefined;
  const isAsleep = (): boolean => letsGo && readSession(env, id)?.state.hibernated !== undefined;
  const waker = new Waker(id, env);
  if (letsGo) terminal.onKeys = (keys) => notice && keysIn(keys) && isAsleep() && waker.wake();
  let [history, notice, wasCutOff] = [true, '', false];
  for (let session: Session | undefined = first; session?.running; session = readSession(env, id)) {
    const { unreachable, launched, progress = 'starting' } = session.state;
    // Keys that were meant for an earlier screen could answer a question that the user has not seen.
    if (unreachable || wasCutOff) terminal.held = '';
    wasCutOff = unreachable !== undefined;
    if (unreachable || !launched || isAsleep()) {
      const doing = isAsleep() ? waker.notice : progress;
      const text = unreachable ? `reconnecting, and keys are not sent: ${unreachable}` : doing;
      if (text !== notice) showNotice((notice = text));
      await reviveLink(env, session.site ?? '');
    } else {
      const view = { size: terminal.size, history, keys: first.agent ? terminal.held : '' };
      [history, notice] = [false, ''];
      const [place, asleep] = [session, new AbortController()];
      const timer = letsGo ? setInterval(() => isAsleep() && asleep.abort(), ASLEEP_EVERY_MS) : undefined;
      await terminal
        .join((options) => callSite(env, place, viewAtSite, view, { ...options, signal: asleep.signal }), view.keys)
        .catch(() => undefined);
      clearInterval(timer);
    }
    if (session.state.launcher && !launched) await poll(() => readSession(env, id)?.state.launched, LOOK_EVERY_MS, 10);
    else await delay(LOOK_EVERY_MS);
  }
}

/** Wakes a session from its window, and says how that goes. */
class Waker {
  notice = ASLEEP;

  constructor(
    private readonly id: string,
    private readonly env: Env,
  ) {}

  wake(): void {
    const session = readSession(this.env, this.id);
    if (!session || this.notice === WAKING) return;
    this.notice = WAKING;
    wakeSession(session, this.env, 'launched').then(
      () => (this.notice = ASLEEP),
      (error: Error) => (this.notice = `press a key to try again: ${error.message}`),
    );
  }
}

/** Over the last row of what was last seen. */
function showNotice(text: string): void {
  const line = ` sandmux: ${printable(text).replace(/\s+/g, ' ')} `.slice(0, process.stdout.columns || 80);
  process.stdout.write(`\x1b7\x1b[999;1H\x1b[?7l\x1b[K\x1b[7m${line}\x1b[0m\x1b[?7h\x1b8`);
}
