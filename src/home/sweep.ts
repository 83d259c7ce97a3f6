import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { ledgerFile } from './plan.ts';
import { describeUnsaved, unsavedHomesDir } from './unsaved.ts';

/** Does for a killed supervisor what it would have done at its end. The caller then removes the run folder. */
export async function sweepCredentials(env: Env, runDir: string): Promise<void> {
  if (!existsSync(ledgerFile(runDir))) return;
  const { saveHomeOnExit } = await import('./save-back.ts');
  // What could not be saved has been kept, and `retryUnsavedHomes` reports it.
  await saveHomeOnExit(runDir, env).catch((error: unknown) => {
    if (existsSync(ledgerFile(runDir))) throw error;
  });
}

/** Tries again to save the homes that wait in RAM, oldest first, and returns a sentence for each that still does. */
export async function retryUnsavedHomes(env: Env): Promise<string[]> {
  const parent = unsavedHomesDir(env);
  const problems: string[] = [];
  for (const name of existsSync(parent) ? readdirSync(parent).sort() : []) {
    const kept = join(parent, name);
    if (!existsSync(ledgerFile(kept))) continue;
    try {
      const { saveHome } = await import('./save-back.ts');
      await saveHome(kept, env);
      rmSync(kept, { recursive: true, force: true });
    } catch (error) {
      problems.push(describeUnsaved(kept, error));
    }
  }
  return problems;
}
