import { array, looseObject, object, record, string } from 'zod/mini';
import type { Folder } from '../base/folder.ts';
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

/** Shorter values, such as `1` or `true`, would be found in every file. */
export const MIN_SECRET_LENGTH = 12;

/** What the session was given, and what its credential files hold now. */
export function knownSecrets(ledger: Pick<Ledger, 'secrets' | 'credentialFiles'>, ram: Folder): string[] {
  const held = ledger.credentialFiles.flatMap((path) => tokensIn(ram.read(path)?.toString() ?? ''));
  return [...new Set([...ledger.secrets, ...held])];
}

/** The long words of a credential file that are values rather than names. */
function tokensIn(text: string): string[] {
  const words = text.slice(0, 1024 * 1024).matchAll(/([\w./+~-]{16,})("\s*:|=[^=\s])?/g);
  return [...words].filter(([, , asName]) => !asName).map(([, word = '']) => word);
}
