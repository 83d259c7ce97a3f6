import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { array, object, string } from 'zod/mini';
import { type Env, splitAssignment } from '../base/env.ts';
import { ensureRuntimeDir, runtimeDir } from '../base/paths.ts';
import { StoredFormat } from '../base/stored.ts';

// A value given with `-e` may be a secret, so a record has only the names. The values wait in RAM for a restart, until
// the session is removed or the machine goes down.

const format = new StoredFormat(() => object({ assignments: array(string()) }));

/** Keeps the values, and returns the names. */
export function keepVariables(env: Env, id: string, entries: string[] = []): string[] {
  const assignments = entries.filter((entry) => entry.includes('='));
  if (assignments.length > 0) {
    ensureRuntimeDir(env);
    format.write(fileOf(env, id), { assignments });
  }
  return entries.map((entry) => splitAssignment(entry)[0]);
}

/** Gives the names their values back. A name whose value is gone is looked up in the caller's environment. */
export function restoreVariables(env: Env, id: string, names: string[] = []): string[] {
  const assignments = format.read(fileOf(env, id))?.assignments ?? [];
  return names.map((name) => assignments.findLast((entry) => entry.startsWith(`${name}=`)) ?? name);
}

export function forgetVariables(env: Env, id: string): void {
  rmSync(fileOf(env, id), { force: true });
}

function fileOf(env: Env, id: string): string {
  return join(runtimeDir(env), 'variables', `${id}.json`);
}
