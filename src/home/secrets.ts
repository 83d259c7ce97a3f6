import type { Folder } from '../base/folder.ts';
import type { Ledger } from './ledger.ts';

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
