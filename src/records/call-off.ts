import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { writeAtomic } from '../base/files.ts';
import { filesDir, recordFile } from './paths.ts';

// A start that has no supervisor yet cannot be sent a request, so `stop` leaves a file. `stop` writes it and then reads
// the state; a supervisor writes the state and then looks for the file. One of the two therefore sees the other.

export function callOffStart(env: Env, id: string): void {
  writeAtomic(markOf(env, id), '', { durable: false });
}

export function allowStart(env: Env, id: string): void {
  rmSync(markOf(env, id), { force: true });
}

/** Removing a session takes the file away, and calls the start off as well. */
export function isCalledOff(env: Env, id: string): boolean {
  return existsSync(markOf(env, id)) || !existsSync(recordFile(env, id));
}

function markOf(env: Env, id: string): string {
  return join(filesDir(env, id), 'called-off');
}
