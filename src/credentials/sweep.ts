import { existsSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { ledgerFile } from './ledger.ts';

/** Does for a killed supervisor what it would have done at its end. The caller then removes the run folder. */
export async function sweepCredentials(env: Env, runDir: string): Promise<void> {
  if (!existsSync(ledgerFile(runDir))) return;
  const { putAway } = await import('./save-back.ts');
  await putAway(runDir, env);
}
