import { mkdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { isAlive } from '../base/process-identity.ts';
import { watchPath } from '../base/watch-path.ts';
import { connect, type Connection } from '../records/control.ts';
import { arrange, type Listing, sessionIds } from '../records/list.ts';
import { idOfFile, recordsDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { sweep } from '../records/sweep.ts';
import { withCurrentBases, withKnownBases } from './review/bases.ts';

/** The holder of a hibernated session has no socket whose end would tell of its own. */
const HOLDERS_EVERY_MS = 2000;
/** A look at a base that has not moved reads one small file. */
const BASES_EVERY_MS = 2000;

interface Watch {
  close(): void;
}

const FIRST_FRAME_MS = 30;

/**
 * Calls the listener with the sessions now, and again after every change, without polling. A watch on the records tells
 * of what was written, and a connection to each supervisor tells of one that was killed. With `dashboard`, supervisors
 * also take that connection to mean that someone is there to answer, and `behind` and `merged` follow a moving base.
 */
export function watchSessions(env: Env, listener: (listing: Listing) => void, { dashboard = true } = {}): Watch {
  const sessions = new Map<string, Session>();
  const connections = new Map<number, Promise<Connection | undefined>>();
  const followedSites = new Set<string>();
  const closing = new AbortController();
  const stale = new Set<string>();
  let told: Session[] = [];
  let closed = false;
  let firstFrameShown: Promise<void> | undefined;

  const reload = (): void => {
    if (closed) return;
    const problems: string[] = [];
    const dir = recordsDir(env);
    for (const id of stale) {
      const session = readSession(env, id, problems, dir);
      if (session) sessions.set(id, session);
      else sessions.delete(id);
      // Two turns on, when the listener has drawn: two hundred connections would hold up the first frame.
      if (session?.running && !session.state.hibernated) setImmediate(() => setImmediate(follow, session));
    }
    stale.clear();
    tell(problems);
  };

  const tell = (problems: string[] = []): void => {
    const arranged = arrange([...sessions.values()]);
    told = dashboard ? withKnownBases(arranged, env) : arranged;
    listener({ sessions: told, problems });
  };

  const followBases = async (): Promise<void> => {
    const current = await withCurrentBases(arrange([...sessions.values()]), env);
    if (closed) return;
    if (standingsOf(current) !== standingsOf(told)) tell();
    setTimeout(followBases, BASES_EVERY_MS).unref();
  };

  const invalidate = (id: string | undefined): void => {
    if (id === undefined) return;
    if (stale.size === 0) setImmediate(reload);
    stale.add(id);
  };

  const follow = (session: Session): void => {
    if (session.site) return void followLink(session.site);
    const { supervisor } = session.state;
    // The command that is starting it has no socket, and may be killed before it hands over.
    if (!supervisor) return void setTimeout(invalidate, 1000, session.id).unref();
    if (closed || connections.has(supervisor.pid)) return;
    // Each connection wakes a supervisor, which would compete with the terminal that is drawing the first frame.
    firstFrameShown ??= delay(FIRST_FRAME_MS);
    const connecting = firstFrameShown.then(() => connect(session)).catch(() => undefined);
    connections.set(supervisor.pid, connecting);
    void connecting.then(async (connection) => {
      if (dashboard) connection?.request('dashboard').catch(() => undefined);
      await connection?.closed;
      await poll(() => closed || !isAlive(supervisor), 5000);
      connections.delete(supervisor.pid);
      await clearUpAfter([session]);
    });
  };

  /** The link writes the states of a site's sessions, so only its own end has to be noticed. */
  const followLink = async (site: string): Promise<void> => {
    if (!dashboard || followedSites.has(site)) return;
    followedSites.add(site);
    const { followSite } = await import('./sites/follow.ts');
    await followSite(site, env, closing.signal, () => {
      const there = [...sessions.values()].filter((session) => session.site === site);
      for (const { id } of there) invalidate(id);
      return there.some(({ running }) => running);
    });
    followedSites.delete(site);
  };

  const clearUpAfter = async (ended: Session[]): Promise<void> => {
    for (const { id } of ended) invalidate(id);
    const problems = closed ? [] : await sweep(env).catch((error: unknown) => [describeError(error)]);
    if (problems.length > 0 && !closed) tell(problems);
  };

  const holderTimer = setInterval(() => {
    const ended = [...sessions.values()].filter(
      ({ state }) => state.hibernated && state.supervisor && !isAlive(state.supervisor),
    );
    if (ended.length > 0) void clearUpAfter(ended);
  }, HOLDERS_EVERY_MS).unref();

  mkdirSync(recordsDir(env), { recursive: true, mode: 0o700 });
  const onChange = (file: string | null): void => {
    for (const id of file ? [idOfFile(file)] : [...sessions.keys(), ...sessionIds(env)]) invalidate(id);
  };
  const unwatch = watchPath(recordsDir(env), onChange, { persistent: true });
  for (const id of sessionIds(env)) stale.add(id);
  reload();
  if (dashboard) setTimeout(followBases, FIRST_FRAME_MS).unref();
  return {
    close() {
      closed = true;
      closing.abort();
      unwatch();
      clearInterval(holderTimer);
      for (const connecting of connections.values()) void connecting.then((connection) => connection?.close());
    },
  };
}

function standingsOf(sessions: Session[]): string {
  return sessions.map(({ state }) => `${state.behind} ${state.merged}`).join();
}
