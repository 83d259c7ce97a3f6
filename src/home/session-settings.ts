import type { Tree } from '../agents/home.ts';
import { changesBetween, isUnder, mergedKeepingDenials } from '../agents/tree.ts';
import type { Folder } from '../base/folder.ts';
import type { Ledger } from './ledger.ts';
import { editSettings, formatSettings, parseSettings } from './settings-file.ts';

/*
 * An agent replaces its settings by rename, which would break a link, and some of what it needs there is secret or true
 * of one session only. So each session works on a copy in RAM, and only what the agent changes in it goes to the disk.
 */

/** Writes the session's copy of a settings file and returns its content. `undefined` means that the source is damaged. */
export function copySettings(path: string, overlay: Tree, source: Folder, ram: Folder): Tree | undefined {
  const bytes = source.read(path);
  const tree = parseSettings(path, bytes);
  const copy = mergedKeepingDenials(tree ?? {}, overlay);
  if (bytes || Object.keys(copy).length > 0) ram.write(path, formatSettings(path, copy));
  return tree && copy;
}

/** Applies to the lasting files what has changed in the copies, and returns the ledger's new entries. */
export function saveSettings(ledger: Ledger, secrets: string[], home: Folder, ram: Folder): Ledger['settings'] {
  const entries = Object.entries(ledger.settings).map(([path, { base, fleetingKeys }]) => {
    const bytes = ram.read(path);
    const now = (bytes?.length && parseSettings(path, bytes)) || base;
    const lasting = changesBetween(base, now).filter((change) => {
      const text = JSON.stringify(change);
      return !isUnder(change, fleetingKeys) && !secrets.some((secret) => text.includes(secret));
    });
    editSettings(home, path, lasting);
    return [path, { base: now, fleetingKeys }] as const;
  });
  return Object.fromEntries(entries);
}
