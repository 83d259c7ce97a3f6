import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { array, boolean, object, optional, string } from 'zod/mini';
import { filteredAmong } from '../core/open-repository.ts';
import { joinFields, pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { addInBulk } from './bulk.ts';
import { foldersOf, noteModes, readModes, saveModes } from './modes.ts';
import { takeOverObjects } from './own-objects.ts';
import {
  applyPending,
  copyIndex,
  entriesIn,
  findPending,
  inspectEach,
  isBulk,
  retryWhileFilesMove,
  staleIn,
} from './staging.ts';
import { otherStoresOf, requestTidying, type Store, storeNote } from './store.ts';

/** The workspace's files at one moment, byte for byte. */
export interface Snapshot {
  tree: string;
  /** The id of the modes that the tree cannot hold, if there are any. */
  modes?: string;
}

export interface Capture extends Snapshot {
  /** Raw names of what is not in it; see `Pending`. */
  leftOut: string[];
  /** When the newest change since the last capture was made. */
  changedAt: number;
}

/** What goes with the store's index from one capture to the next. */
const indexNote = storeNote('index', () =>
  object({ modes: optional(string()), unsettled: array(string()), checkout: optional(string()) }),
);
const ownNote = storeNote('own', () => boolean());
const treesNote = storeNote('checkpoints', () => array(object({ tree: string() })));

/** Reads only what has changed since the last call. The caller holds the store's lock. */
export async function capture(store: Store): Promise<Capture> {
  rmSync(join(store.dir, 'exact/index.lock'), { force: true });
  const saved = indexNote.read(store.dir);
  const carried = saved ?? { modes: undefined, unsettled: await seedIndex(store) };
  if (saved) await stopBorrowing(store);
  const modes = readModes(store, carried.modes);
  const { checkout } = store.repository;
  const git = saved ? store.own : store.borrower;
  const neighbours = (): string[] => otherStoresOf(store, (other) => indexNote.read(other)?.checkout === checkout);
  return retryWhileFilesMove(async () => {
    const pending = await findPending(store.exact, store);
    const touched = [...pending.changed, ...pending.removed];
    const unsettled = await noteModes(store, modes, [...carried.unsettled, ...touched]);
    const next = { modes: saveModes(store, modes), unsettled, checkout };
    // Saved before the index moves on, after which a crash would hide these files from the next capture.
    if (JSON.stringify(next) !== JSON.stringify(saved)) indexNote.write(store.dir, next);
    const changedAt = await newestChange(store, touched);
    const inBulk = isBulk(pending);
    if (inBulk) {
      requestTidying(store);
      await addInBulk(store, git, pending, neighbours);
    }
    const tree = await applyPending(git, inBulk ? { changed: [], removed: [] } : pending);
    return { tree, modes: next.modes, leftOut: pending.leftOut, changedAt };
  });
}

/** Makes the index and the checkpoints so far safe from the repository's `git gc`. The caller holds the store's lock. */
export async function stopBorrowing(store: Store): Promise<void> {
  if (!isBorrowing(store)) return;
  const trees = (treesNote.read(store.dir) ?? []).map(({ tree }) => tree);
  rmSync(join(store.dir, 'exact/index.lock'), { force: true });
  await takeOverObjects(store, [...trees, await store.exact.text(['write-tree', '--missing-ok'])]);
  ownNote.write(store.dir, true);
}

/** The entries of the files that are as the last capture saw them. The caller holds the store's lock. */
export async function capturedEntries(store: Store): Promise<Map<string, string>> {
  if (!indexNote.read(store.dir)) return new Map();
  const [entries, stale] = await Promise.all([entriesIn(store.exact), staleIn(store.exact, store)]);
  for (const path of stale) entries.delete(path);
  return entries;
}

export function isBorrowing({ dir }: Store): boolean {
  return !ownNote.read(dir) && entryAt(join(dir, 'index.json')) !== undefined;
}

export function isSame(a: Snapshot, b: Snapshot): boolean {
  return a.tree === b.tree && a.modes === b.modes;
}

/**
 * Starts from the user's index, so that the first capture need not read every file. Where the blob is not the file's
 * own bytes, or git was told to look away, the entry is reset so that the file is read. Returns every file's name.
 */
async function seedIndex(store: Store): Promise<string[]> {
  const { exact, repository } = store;
  for (const name of ['exact/index', 'own.json']) rmSync(join(store.dir, name), { force: true });
  copyIndex(store, join(store.dir, 'exact/index'), join(store.dir, 'exact'));
  const entries = (await exact.fields(['ls-files', '-z', '-v', '--stage'])).map((line) => {
    const tab = line.indexOf('\t');
    const [tag, mode, id] = line.slice(0, tab).split(' ');
    return { tag, mode, id, path: line.slice(tab + 1) };
  });
  const paths = entries.map(({ path }) => path);
  const ids = entries.map(({ id }) => `${id}\n`).join('');
  const sizes = (await exact.text(['cat-file', '--buffer', '--batch-check=%(objectsize)'], ids)).split('\n');
  const converted = new Set(await filteredAmong(repository, paths));
  let at = 0;
  await inspectEach(repository.checkout, paths, (path, stat) => {
    if (String(stat?.size) !== sizes[at++]) converted.add(path);
  });
  const reset = entries.filter(({ tag, path }) => tag !== 'H' || converted.has(path));
  if (reset.length > 0) {
    const lines = reset.map(({ mode, id, path }) => `${mode} ${id} 0\t${path}`);
    await exact.text(['update-index', '-z', '--index-info'], joinFields(lines));
  }
  return store.scope === '.' ? paths : exact.fields(['ls-files', '-z', '--', store.scope]);
}

/** A file that is gone has left its time on the nearest folder that is still there. */
async function newestChange({ repository: { checkout } }: Store, paths: string[]): Promise<number> {
  let newest = 0;
  await inspectEach(checkout, paths, (path, stat) => {
    const folder = stat ? undefined : foldersOf(path).findLast((dir) => entryAt(pathOf(checkout, dir)));
    newest = Math.max(newest, (stat ?? entryAt(pathOf(checkout, folder ?? '.')))?.ctimeMs ?? 0);
  });
  return newest;
}
