import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isTree } from '../agents/home.ts';
import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import { dataDir } from '../base/paths.ts';
import { readStored, writeStored } from './stored.ts';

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
  const saved = readStored<SavedSignIn>(store);
  if (saved && typeof saved.id === 'string' && isTree(saved.files) && isTree(saved.env)) return saved;
  if (!existsSync(store)) return undefined;
  throw new SandmuxError(`the saved sign-in ${store} is damaged`, 'Run `sandmux login` again, or `sandmux logout`.');
}

export function writeSignIn(
  store: string,
  { id = randomUUID(), ...signIn }: Omit<SavedSignIn, 'id'> & { id?: string },
): void {
  writeStored(store, { id, ...signIn }, { durable: true });
}

function setsDir(env: Env): string {
  return join(dataDir(env), 'credentials');
}
