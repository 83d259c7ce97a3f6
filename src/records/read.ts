import { renameSync } from 'node:fs';
import { array, enum as oneOf, looseObject, nullable, number, string, type ZodMiniType } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { readUtf8IfExists } from '../base/files.ts';
import { isAlive } from '../base/process-identity.ts';
import { isCalledOff } from './call-off.ts';
import { recordFile, stateFile } from './paths.ts';
import { initialState, type Session, type SessionRecord, type SessionState, STATUSES } from './session.ts';
import { RECORD_VERSION } from './write.ts';

const recordShape = looseObject({
  ...{ id: string(), name: string(), createdAt: string(), program: string(), profile: string() },
  ...{ runtime: string(), dir: string(), project: string() },
  request: looseObject({ command: array(string()), dir: string() }),
});

const stateShape = looseObject({
  ...{ status: oneOf(STATUSES), since: string(), exitCode: nullable(number()), warnings: array(string()) },
  ...{ ports: array(looseObject({})), inbox: array(looseObject({})) },
});

/** Reads one session. What is wrong with its files goes to `problems`, so that one bad file hides no other session. */
export function readSession(env: Env, id: string, problems: string[] = []): Session | undefined {
  const record = readStored<SessionRecord>(recordFile(env, id), recordShape, problems);
  if (!record) return undefined;
  const readState = (): SessionState | undefined => readStored<SessionState>(stateFile(env, id), stateShape, problems);
  let state = readState();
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
  return { ...record, state: running ? state : atRest(state), running };
}

export function hasEnded({ status }: SessionState): boolean {
  return status === 'stopped' || status === 'failed';
}

function isRunning(state: SessionState | undefined): boolean {
  const owner = state?.supervisor ?? state?.launcher;
  return state !== undefined && owner !== undefined && !hasEnded(state) && isAlive(owner);
}

/** A killed supervisor leaves its last state behind. A hang-up from a server that lives on is a window closed by hand. */
function atRest(state: SessionState): SessionState {
  const closedByHand = state.tmux !== undefined && state.interrupted && isAlive(state.tmux.server);
  const ended = hasEnded(state) ? { interrupted: state.interrupted && !closedByHand } : KILLED;
  return { ...state, ...ended, ports: [], inbox: [], progress: undefined };
}

const KILLED = { status: 'stopped', interrupted: true } as const;

function readStored<T>(file: string, shape: ZodMiniType, problems: string[]): T | undefined {
  const text = readUtf8IfExists(file);
  if (text === undefined) return undefined;
  const { version, ...stored } = parseObject(text);
  if (typeof version === 'number' && version > RECORD_VERSION) {
    problems.push(`${file} was written by a newer sandmux, and is left as it is. Upgrade to use that session.`);
  } else if (version === RECORD_VERSION && shape.safeParse(stored).success) {
    return stored as T;
  } else {
    problems.push(setAside(file));
  }
  return undefined;
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    return {};
  }
}

function setAside(file: string): string {
  try {
    renameSync(file, `${file}.damaged`);
    return `${file} is damaged, and has been set aside as ${file}.damaged`;
  } catch {
    return `${file} is damaged, and is passed over`;
  }
}
