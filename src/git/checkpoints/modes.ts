import { createHash } from 'node:crypto';
import { closeSync, constants, fchmodSync, openSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { array, number, string, tuple } from 'zod/mini';
import { pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { inspectEach } from './staging.ts';
import { storeNote, type Store } from './store.ts';

/** git keeps only a file's execute bit. These are the full modes, by raw name, of what differs from the usual. */
type Modes = Map<string, number>;

/** git may compare times by the whole second, so it misses a `chmod` that soon after it last looked. */
const SETTLING_MS = 2000;

const modesNote = storeNote('modes', () => array(tuple([string(), number()])));

export function readModes(store: Store, id: string | undefined): Modes {
  return new Map(id ? modesNote.read(store.dir, `modes/${id}`) : []);
}

/** Returns their id, which is the same for the same modes. */
export function saveModes(store: Store, modes: Modes): string | undefined {
  if (modes.size === 0) return undefined;
  const entries = [...modes].sort(([a], [b]) => (a < b ? -1 : 1));
  const id = createHash('sha1').update(JSON.stringify(entries)).digest('hex');
  if (!entryAt(join(store.dir, 'modes', `${id}.json`))) modesNote.write(store.dir, entries, `modes/${id}`);
  return id;
}

/** Brings `modes` up to date for these files and their folders. Returns the files that must be looked at again. */
export async function noteModes(store: Store, modes: Modes, files: string[]): Promise<string[]> {
  const usual = usualMode(store);
  const unsettled: string[] = [];
  const settledBefore = Date.now() - SETTLING_MS;
  await inspectEach(store.repository.checkout, withFolders(store, files), (path, stat) => {
    const mode = (stat?.mode ?? 0) & 0o777;
    if (stat && !stat.isSymbolicLink() && mode !== usual(mode)) modes.set(path, mode);
    else modes.delete(path);
    if (stat?.isFile() && stat.ctimeMs > settledBefore) unsettled.push(path);
  });
  return unsettled;
}

/** Gives these files and their folders the modes that were noted, following no link. */
export async function applyModes(store: Store, modes: Modes, files: string[]): Promise<void> {
  const usual = usualMode(store);
  const { checkout } = store.repository;
  await inspectEach(checkout, withFolders(store, files), (path, stat) => {
    if (!stat?.isFile() && !stat?.isDirectory()) return;
    const mode = modes.get(path) ?? usual(stat.mode);
    const file = pathOf(checkout, path);
    if (mode === (stat.mode & 0o777) || !realpathSync.native(file, 'buffer').equals(file)) return;
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    fchmodSync(descriptor, mode);
    closeSync(descriptor);
  });
}

export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Folders above the workspace are not the session's. */
function withFolders({ scope }: Store, files: string[]): Set<string> {
  const depth = scope === '.' ? 0 : scope.split('/').length;
  return new Set([...files, ...files.flatMap((path) => foldersOf(path).slice(depth))]);
}

/** What the umask made of a file or a program when the store was created, which its own `HEAD` shows. */
function usualMode(store: Store): (mode: number) => number {
  const plain = statSync(join(store.dir, 'exact/HEAD')).mode & 0o666;
  return (mode) => (mode & 0o100 ? plain | ((plain & 0o444) >> 2) : plain);
}
