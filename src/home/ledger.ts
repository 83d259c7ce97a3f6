import { join } from 'node:path';
import { array, looseObject, object, record, string } from 'zod/mini';
import { type Content, StoredFormat } from '../base/stored.ts';

/**
 * All that is needed to put a session's RAM folders away, by its supervisor or after that was killed. It lies in RAM
 * itself, out of the sandbox's reach. Paths are relative to the home.
 */
export const ledgerFormat = new StoredFormat(() =>
  object({
    /** The lasting home. */
    dir: string(),
    ramFolders: array(string()),
    /** Paths that are never copied to the disk. */
    fleeting: array(string()),
    credentialFiles: array(string()),
    secrets: array(string()),
    shared: array(object({ path: string(), store: string(), id: string() })),
    /** Each settings file as it was when last saved, and its keys that are never saved. */
    settings: record(string(), object({ base: looseObject({}), fleetingKeys: array(string()) })),
  }),
);
export type Ledger = Content<typeof ledgerFormat>;

export function ledgerFile(runDir: string): string {
  return join(runDir, 'home.json');
}
