import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { object, record, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import { dataDir } from '../base/paths.ts';
import { refuseNewer, StoredFormat } from '../base/stored.ts';

export const DEFAULT_SET = 'default';
const SET_NAME = /^\w[\w.@+-]{0,63}$/;

/** One agent's part of a credential set. */
export interface SavedSignIn {
  /** New at each `login`, so that a session from before cannot save over it. */
  id: string;
  /** Text by the path relative to the home. */
  files: Record<string, string>;
  env: Record<string, string>;
  /** When a session wrote each file that has been refreshed, in milliseconds. */
  refreshedAt?: Record<string, number>;
}

const format = new StoredFormat<SavedSignIn>(
  () => object({ id: string(), files: record(string(), string()), env: record(string(), string()) }),
  { durable: true },
);

export function storeFile(env: Env, set: string, agent: string): string {
  if (!SET_NAME.test(set)) {
    throw new UsageError(
      `${JSON.stringify(set)} cannot name a credential set`,
      'Use up to 64 letters, digits and . _ @ + -, starting with a letter or digit.',
    );
  }
  return join(setsDir(env), set, `${agent}.json`);
}

/** The sets that hold a sign-in, of this agent or of any. */
export function listSets(env: Env, agent?: string): string[] {
  const dir = setsDir(env);
  if (!existsSync(dir)) return [];
  const holds = (file: string): boolean => (agent ? file === `${agent}.json` : file.endsWith('.json'));
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && readdirSync(join(dir, entry.name)).some(holds))
    .map((entry) => entry.name);
}

export function readSignIn(store: string): SavedSignIn | undefined {
  return format.read(store, (file, fault) => {
    refuseNewer(file, fault);
    throw new SandmuxError(`the saved sign-in ${store} is damaged`, 'Run `sandmux login` again, or `sandmux logout`.');
  });
}

export function writeSignIn(
  store: string,
  { id = randomUUID(), ...signIn }: Omit<SavedSignIn, 'id'> & { id?: string },
): void {
  format.write(store, { id, ...signIn });
}

function setsDir(env: Env): string {
  return join(dataDir(env), 'credentials');
}
