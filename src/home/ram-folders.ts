import { basename, dirname, join } from 'node:path';
import type { Folder } from '../base/folder.ts';
import { contains } from '../base/paths.ts';
import type { Ledger } from './ledger.ts';
import { LASTING_HOME } from './plan.ts';

/** Fills the RAM folders with links to what the lasting home has there, and to the history that it is yet to have. */
export function linkLastingEntries(ledger: Ledger, history: string[], home: Folder, ram: Folder): void {
  const own = ownPaths(ledger);
  const fill = (dir: string): void => {
    ram.makeDir(dir);
    const awaited = history.filter((path) => dirname(path) === dir).map((path) => basename(path));
    for (const name of new Set([...home.list(dir), ...awaited])) {
      const path = join(dir, name);
      if (own.includes(path) || ledger.ramFolders.includes(path)) continue;
      if (own.some((other) => contains(path, other))) fill(path);
      else ram.symlink(path, join(LASTING_HOME, path));
    }
  };
  for (const path of history) if (path.endsWith('/')) home.makeDir(path);
  for (const dir of ledger.ramFolders) fill(dir);
}

/** Copies to the disk what the session has made in its RAM folders, but for anything that could hold a credential. */
export function saveNewEntries(ledger: Ledger, secrets: string[], home: Folder, ram: Folder): void {
  const own = ownPaths(ledger);
  const save = (path: string): void => {
    const stat = ram.stat(path);
    if (stat?.isDirectory()) {
      for (const name of ram.list(path)) if (!isLeftOut(join(path, name), own)) save(join(path, name));
      return;
    }
    const link = ram.readLink(path);
    if (link && !contains(LASTING_HOME, link) && !home.stat(path)) home.symlink(path, link);
    const content = ram.read(path);
    if (!stat || !content || secrets.some((secret) => content.includes(secret))) return;
    home.write(path, content, (stat.mode & 0o700) | 0o600);
  };
  for (const dir of ledger.ramFolders) save(dir);
}

function ownPaths({ fleeting, credentialFiles, settings }: Ledger): string[] {
  return [...fleeting, ...credentialFiles, ...Object.keys(settings)];
}

/** Also what a writer leaves beside such a file, as `auth.json.bak` or `.tmp123`, and locks. */
function isLeftOut(path: string, own: string[]): boolean {
  const name = basename(path);
  const isCopy = (other: string): boolean =>
    dirname(other) === dirname(path) && other.includes('.', dirname(other).length) && name.includes(basename(other));
  return own.includes(path) || own.some(isCopy) || /^\.tmp|\.(lock|tmp)$/.test(name);
}
