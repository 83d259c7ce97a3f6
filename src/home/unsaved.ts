import { mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { errorCode } from '../base/errors.ts';
import { ensureRuntimeDir, runtimeDir } from '../base/paths.ts';
import { ledgerFile, ramHome } from './plan.ts';

/** Holds the RAM part of each home that could not be saved, laid out like a run folder. Names sort by age. */
export function unsavedHomesDir(env: Env): string {
  return join(runtimeDir(env), 'unsaved');
}

/** Moves a session's RAM home out of its run folder, which is about to be removed, and returns the new folder. */
export function keepUnsaved(runDir: string, env: Env): string {
  ensureRuntimeDir(env);
  mkdirSync(unsavedHomesDir(env), { recursive: true, mode: 0o700 });
  const kept = mkdtempSync(join(unsavedHomesDir(env), `${Date.now()}-`));
  // The ledger goes last, since another command takes it as the sign that the folder is whole.
  for (const place of [ramHome, ledgerFile]) renameSync(place(runDir), place(kept));
  return kept;
}

export function describeUnsaved(kept: string, error: unknown): string {
  const isFull = ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
  return [
    `part of a session's home is not saved yet: ${isFull ? 'the disk is full' : (error as Error).message}.`,
    `It waits in RAM, in ${ramHome(kept)}, until you log out.`,
    `${isFull ? 'Free some space' : 'Mend that'}, and the next sandmux command saves it.`,
  ].join(' ');
}
