import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { stateDir } from '../base/paths.ts';

/** Records and states lie side by side in one folder, so that one watch sees every change. */
export function recordsDir(env: Env): string {
  return join(stateDir(env), 'sessions');
}

export function recordFile(env: Env, id: string): string {
  return filesIn(recordsDir(env), id).record;
}

export function stateFile(env: Env, id: string): string {
  return filesIn(recordsDir(env), id).state;
}

/** For a caller that reads many sessions, and works out the records' folder once. */
export function filesIn(dir: string, id: string): { record: string; state: string } {
  return { record: `${dir}/${id}.json`, state: `${dir}/${id}.state.json` };
}

/** The id that a file in the records' folder belongs to, if it is a record or a state. */
export function idOfFile(name: string): string | undefined {
  return /^(\w+)(\.state)?\.json$/.exec(name)?.[1];
}

/** A session's lasting folder: logs, queued prompts, and what it was launched with. */
export function filesDir(env: Env, id: string): string {
  return join(stateDir(env), 'files', id);
}
