import { join } from 'node:path';
import { array, object, record, string } from 'zod/mini';
import type { Tree } from '../agents/home.ts';
import { StoredFormat } from '../base/stored.ts';
import type { SharedFile } from './home-plan.ts';

/**
 * All that is needed to put a session's RAM folders away, by its supervisor or after that was killed. It lies in RAM
 * itself, out of the sandbox's reach. Paths are relative to the home.
 */
export interface Ledger {
  /** The lasting home. */
  dir: string;
  ramFolders: string[];
  /** Paths that are never copied to the disk. */
  fleeting: string[];
  credentialFiles: string[];
  secrets: string[];
  shared: SharedFile[];
  /** Each settings file as it was when last saved, and its keys that are never saved. */
  settings: Record<string, { base: Tree; fleetingKeys: string[] }>;
}

export const ledgerFormat = StoredFormat.partial<Ledger>(() =>
  object({
    ...{ dir: string(), ramFolders: array(string()), fleeting: array(string()), credentialFiles: array(string()) },
    ...{ secrets: array(string()), shared: array(object({ path: string(), store: string(), id: string() })) },
    settings: record(string(), object({ base: object({}), fleetingKeys: array(string()) })),
  }),
);

export function ledgerFile(runDir: string): string {
  return join(runDir, 'home.json');
}
