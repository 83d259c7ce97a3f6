import { existsSync, readdirSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { NOTHING_SPENT, usageJson } from '../usage/spent.ts';
import { withSharedConflicts } from './conflicts.ts';
import { idOfFile, recordsDir } from './paths.ts';
import { readSession } from './read.ts';
import type { Session, SessionJson } from './session.ts';

export interface Listing {
  /** Oldest first. */
  sessions: Session[];
  /** What is wrong with records that could not be read. */
  problems: string[];
}

export function listSessions(env: Env): Listing {
  const problems: string[] = [];
  const dir = recordsDir(env);
  const sessions = sessionIds(env).map((id) => readSession(env, id, problems, dir));
  return { sessions: arrange(sessions.filter((session) => session !== undefined)), problems };
}

export function sessionIds(env: Env): string[] {
  const files = existsSync(recordsDir(env)) ? readdirSync(recordsDir(env)) : [];
  return [...new Set(files.map(idOfFile))].filter((id) => id !== undefined);
}

/** Sorts sessions that were read one by one, and adds what each learns from the others. */
export function arrange(sessions: Session[]): Session[] {
  const isOlder = (a: Session, b: Session): boolean =>
    a.createdAt === b.createdAt ? a.id < b.id : a.createdAt < b.createdAt;
  return withSharedConflicts(sessions.toSorted((a, b) => (isOlder(a, b) ? -1 : 1)));
}

/** Finds a session by its name or its id. */
export function findSession(env: Env, name: string, sessions = listSessions(env).sessions): Session {
  const session = sessions.find((other) => other.name === name) ?? sessions.find((other) => other.id === name);
  if (session) return session;
  const names = sessions.map((other) => other.name);
  const some = `${names.slice(0, 10).join(', ')}${names.length > 10 ? ' and more; see `sandmux list`' : ''}`;
  const cure = names.length > 0 ? `The sessions are: ${some}.` : 'There are none yet. Start one with `sandmux new`.';
  throw new SandmuxError(`there is no session named "${name}"`, cure);
}

export function toJson({
  id,
  name,
  agent,
  profile,
  runtime,
  dir,
  createdAt,
  worktree,
  task,
  group,
  site,
  state,
  running,
}: Session): SessionJson {
  return {
    id,
    name,
    agent,
    profile,
    runtime,
    dir,
    branch: worktree?.branch ?? null,
    status: state.status,
    hibernated: state.hibernated !== undefined,
    window: (running && state.tmux?.window) || null,
    pid: (running && !state.hibernated && state.supervisor?.pid) || null,
    exitCode: state.exitCode,
    createdAt,
    ports: state.ports,
    conflicts: (state.conflicts?.found ?? []).map((conflict) => ({ with: conflict.with, files: conflict.files })),
    warnings: state.error ? [...state.warnings, state.error] : state.warnings,
    usage: usageJson(state.spent ?? NOTHING_SPENT),
    retryAt: state.retryAt ?? null,
    task: task ?? null,
    group: group ?? null,
    queued: state.queued ?? false,
    behind: state.behind ?? null,
    merged: state.merged ?? false,
    check: state.check ?? null,
    pr: state.pr ?? null,
    site: site ?? null,
    reachable: state.unreachable === undefined,
  };
}
