import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, splitAssignment } from '../base/env.ts';
import { readIfExists, writeAtomic } from '../base/files.ts';
import { ensureRuntimeDir, runtimeDir } from '../base/paths.ts';

// A value given with `-e` may be a secret, so a record has only the names. The values wait in RAM for a restart, until
// the session is removed or the machine goes down.

/** Keeps the values, and returns the names. */
export function keepVariables(env: Env, id: string, entries: string[] = []): string[] {
  const assignments = entries.filter((entry) => entry.includes('='));
  if (assignments.length > 0) {
    ensureRuntimeDir(env);
    writeAtomic(fileOf(env, id), JSON.stringify({ version: 1, assignments }), { durable: false });
  }
  return entries.map((entry) => splitAssignment(entry)[0]);
}

/** Gives the names their values back. A name whose value is gone is looked up in the caller's environment. */
export function restoreVariables(env: Env, id: string, names: string[] = []): string[] {
  const { assignments = [] } = JSON.parse(readIfExists(fileOf(env, id))?.toString() ?? '{}') as {
    assignments?: string[];
  };
  return names.map((name) => assignments.findLast((entry) => entry.startsWith(`${name}=`)) ?? name);
}

export function forgetVariables(env: Env, id: string): void {
  rmSync(fileOf(env, id), { force: true });
}

function fileOf(env: Env, id: string): string {
  return join(runtimeDir(env), 'variables', `${id}.json`);
}
