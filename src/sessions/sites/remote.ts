// The laptop's side of the operations on a session at a site. Each is named for the local one that hands over to it.
import type { LastReply } from '../../agents/replies/transcript.ts';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import type { LogEntry } from '../../network/log.ts';
import { callOffStart } from '../../records/call-off.ts';
import { NotRunningError } from '../../records/control.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { dropTicket } from '../../records/tickets.ts';
import { showInWindowName } from '../../records/window-name.ts';
import { callSite } from '../../sites/client.ts';
import { LostContactError, UnreachableError } from '../../sites/errors.ts';
import { DELIVER, REACH } from '../../sites/link/requests.ts';
import type { Site } from '../../sites/site.ts';
import { openSite } from '../../sites/table.ts';
import { isWatched } from '../../tmux/windows.ts';
import { queueOf, type Sent } from '../prompts.ts';
import { forgetLastLaunch } from '../site-launch/last-launch.ts';
import { hibernateAtSite, hostsAtSite, logsAtSite, renameAtSite, replyAtSite } from './operations.ts';
import { stopAtSite, wakeAtSite } from './operations.ts';

/** For the link to hear of a change that did not pass through it. */
const HEARD_MS = 5000;

export async function stopSession(session: Session, env: Env): Promise<void> {
  forgetLastLaunch(env, session.id);
  if (session.state.awaitsPlace) {
    callOffStart(env, session.id);
    return dropTicket(env, session.id);
  }
  if (session.state.launcher) callOffStart(env, session.id);
  else if (!session.running && !session.state.interrupted) return;
  const site = await openSite(env, session.site ?? '');
  // Its pod then leaves by itself, and not in the middle of the command that comes next.
  if (hasServer(site, session)) return callSite(env, session, stopAtSite, null);
  await site.suspend?.(session.id);
  await poll(() => !readSession(env, session.id)?.running, HEARD_MS);
}

/**
 * A prompt for a site that does not answer is refused. Otherwise it goes into the local queue, and stays there until the
 * site has confirmed it, so that it is delivered once whenever the link drops.
 */
export async function sendPrompt(env: Env, session: Session, text: string): Promise<Sent> {
  const prompt = normalizePrompt(text);
  await callSite(env, { site: session.site }, REACH, null).catch((error: unknown) => {
    if (!(error instanceof SandmuxError)) throw error;
    throw new SandmuxError(`the prompt was not sent, because ${error.message}`, error.cure);
  });
  const { running, state } = current(session, env);
  if (!running) throw new NotRunningError(session.name);
  queueOf(env, session.id).add(prompt);
  // The link sends it once the site has the session.
  if (!state.prompts || state.queued) return { queued: true };
  return callSite(env, session, DELIVER, null).catch((error: unknown) => {
    if (error instanceof LostContactError || error instanceof UnreachableError) return { queued: true, isHeldUp: true };
    throw error;
  });
}

export async function hibernateSession(session: Session, env: Env): Promise<Session> {
  await callSite(env, session, hibernateAtSite, { isWatched: await isWatched(session.state.tmux) });
  return current(session, env);
}

export async function wakeSession(session: Session, env: Env, until: 'launched' | 'ready'): Promise<Session> {
  if (!session.state.hibernated && !session.state.waking) return session;
  await callSite(env, session, wakeAtSite, until);
  // Its pod may have left just as the call was on its way. The link knows that now.
  if (current(session, env).state.hibernated) await callSite(env, session, wakeAtSite, until);
  return current(session, env);
}

/** The site uses the name only in its messages. One that does not answer now learns it at the next restart. */
export async function passOnName(session: Session, env: Env): Promise<Session> {
  const { name, running, state } = session;
  await showInWindowName(session);
  const tell = async (): Promise<unknown> =>
    hasServer(await openSite(env, session.site ?? ''), session) && callSite(env, session, renameAtSite, name);
  if (running && !state.unreachable) await tell().catch(() => undefined);
  return session;
}

export function readLogs(session: Session, env: Env, conversation = false): Promise<string> {
  return session.state.prompts ? callSite(env, session, logsAtSite, { conversation }) : Promise.resolve('');
}

export function readHosts(session: Session, env: Env): Promise<LogEntry[]> {
  return callSite(env, session, hostsAtSite, null);
}

export function readLastReply(session: Session, env: Env): Promise<LastReply> {
  return callSite(env, session, replyAtSite, null);
}

/** At a site that suspends, a call for a session without a supervisor has to wait for a pod, and there may be no room. */
function hasServer({ suspend }: Site, { running, state }: Session): boolean {
  return !suspend || (running && !state.hibernated && Boolean(state.launched || state.inSetup));
}

function current({ id, name }: Session, env: Env): Session {
  const session = readSession(env, id);
  if (!session) throw new SandmuxError(`${name} has been removed`, 'See `sandmux list`.');
  return session;
}
