import { renameSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { isAlive } from '../base/process-identity.ts';
import type { OnFault } from '../base/stored.ts';
import { isCalledOff } from './call-off.ts';
import { filesIn, recordsDir } from './paths.ts';
import { asRemote } from './remote.ts';
import { initialState, recordFormat, type Session, type SessionState, stateFormat } from './session.ts';
import { hasTicket } from './tickets.ts';

/** Reads one session. What is wrong with its files goes to `problems`, so that one bad file hides no other session. */
export function readSession(env: Env, id: string, problems: string[] = [], dir = recordsDir(env)): Session | undefined {
  const files = filesIn(dir, id);
  const report: OnFault = (file, fault) => problems.push(fault === 'newer' ? leaveAlone(file) : setAside(file));
  const record = recordFormat.read(files.record, report);
  if (!record) return undefined;
  const readState = (): SessionState | undefined => stateFormat.read(files.state, report);
  let state = readState();
  if (record.site) return asRemote(record, state ?? initialState(), env);
  let running = isRunning(state);
  if (state && !running && !hasEnded(state)) {
    // Its owner may have handed over or ended properly between the read and the look at its process.
    state = readState();
    running = isRunning(state);
  }
  state ??= { ...initialState(), status: 'stopped', since: record.createdAt };
  if (!state.supervisor && !hasEnded(state) && isCalledOff(env, id)) {
    return { ...record, state: { ...state, status: 'stopped', progress: undefined }, running: false };
  }
  if (!running && mayStartAgain(state) && hasTicket(env, id) && !isCalledOff(env, id)) {
    return { ...record, state: { ...state, ...QUEUED }, running: true };
  }
  // What was just read is completed in place: over a thousand sessions, copies take as long as the parsing.
  return Object.assign(record, { state: running ? state : atRest(state), running });
}

export function hasEnded({ status }: SessionState): boolean {
  return status === 'stopped' || status === 'failed';
}

function isRunning(state: SessionState | undefined): boolean {
  const owner = state?.supervisor ?? state?.launcher;
  return state !== undefined && owner !== undefined && !hasEnded(state) && isAlive(owner);
}

/** A command that has ended by itself, as after a failed `setup`, would only do so again. One that was killed may not. */
function mayStartAgain(state: SessionState): boolean {
  const { beforeFirstTurn, interrupted, status, exitCode } = state;
  if (!beforeFirstTurn) return false;
  return !hasEnded(state) || interrupted === true || (status === 'failed' && (exitCode === null || exitCode > 128));
}

/** A killed supervisor leaves its last state behind. A hang-up from a server that lives on is a window closed by hand. */
function atRest(state: SessionState): SessionState {
  const { tmux, interrupted, hibernated } = state;
  const closedByHand = tmux !== undefined && (interrupted || hibernated) && isAlive(tmux.server);
  const ended = hasEnded(state)
    ? { interrupted: interrupted && !closedByHand }
    : { status: 'stopped', interrupted: !(hibernated && closedByHand) };
  return Object.assign(state, ended, { ports: [], inbox: [] }, ONLY_WHILE_RUNNING);
}

const ONLY_WHILE_RUNNING: Partial<SessionState> = {
  queued: undefined,
  progress: undefined,
  counting: undefined,
  checkpointing: undefined,
  retryAt: undefined,
  hibernated: undefined,
  waking: undefined,
};

/** It hides what an earlier start has left. */
const QUEUED: Partial<SessionState> = {
  ...ONLY_WHILE_RUNNING,
  ...{ status: 'starting', queued: true, exitCode: null, ports: [], inbox: [] },
  ...{ launcher: undefined, supervisor: undefined, socket: undefined, tmux: undefined, launched: undefined },
  ...{ inSetup: undefined, interrupted: undefined, error: undefined, cure: undefined },
};

function leaveAlone(file: string): string {
  return `${file} was written by a newer sandmux, and is left as it is. Upgrade to use that session.`;
}

function setAside(file: string): string {
  try {
    renameSync(file, `${file}.damaged`);
    return `${file} is damaged, and has been set aside as ${file}.damaged`;
  } catch {
    return `${file} is damaged, and is passed over`;
  }
}
