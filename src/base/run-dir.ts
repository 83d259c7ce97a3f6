import { join } from 'node:path';
import type { Env } from './env.ts';
import { runtimeDir } from './paths.ts';

/** Twelve hex digits. It has to be unique, not secret, and `node:crypto` is slow to load. */
export function newSessionId(): string {
  return Math.floor(Math.random() * 2 ** 48)
    .toString(16)
    .padStart(12, '0');
}

export function runDirsOf(env: Env): string {
  return join(runtimeDir(env), 'run');
}

/** The private RAM folder that a session has while it runs. */
export function runDirOf(env: Env, id: string): string {
  return join(runDirsOf(env), id);
}
