import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { stateDir } from '../base/paths.ts';
import { isAlive } from '../base/process-identity.ts';
import { isCalledOff } from './call-off.ts';
import type { Session, SessionRecord, SessionState } from './session.ts';
import { hasTicket } from './tickets.ts';

/** Holds an empty file for each site at which a session may be running, so that its link is started again. */
export function activeSitesDir(env: Env): string {
  return join(stateDir(env), 'sites/active');
}

export function activeSites(env: Env): string[] {
  return existsSync(activeSitesDir(env)) ? readdirSync(activeSitesDir(env)).filter((name) => !name.includes('.')) : [];
}

/** A session at a site is as it was last heard of. No process of this machine tells whether it runs. */
export function asRemote(record: SessionRecord, state: SessionState, env: Env): Session {
  if (state.awaitsPlace && state.status === 'starting') {
    const waits = hasTicket(env, record.id) && !isCalledOff(env, record.id);
    Object.assign(state, waits ? { queued: true } : { queued: undefined, status: 'stopped' });
  } else if (state.awaitsPlace) state.queued = undefined;
  const running = state.status !== 'stopped' && state.status !== 'failed';
  const keeper = state.link ?? state.launcher;
  if (keeper ? !isAlive(keeper) : !state.awaitsPlace) {
    const unreachable = running ? (state.unreachable ?? `there is no link to ${record.site}`) : undefined;
    Object.assign(state, { unreachable, ports: [] });
  }
  if (state.window && !isAlive(state.window)) Object.assign(state, { window: undefined, tmux: undefined });
  return Object.assign(record, { state, running });
}
