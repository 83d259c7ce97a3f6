import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { withLock } from '../../base/lock.ts';
import type { ConfigPair } from '../core/run.ts';
import { stopBorrowing } from './capture.ts';
import { listCheckpoints } from './checkpoints.ts';
import {
  contentDir,
  isPack,
  LARGE_BYTES,
  linkObjectFile,
  looseFolders,
  looseIn,
  type ObjectFile,
  packsIn,
  removeObjectFile,
} from './content.ts';
import { otherStoresOf, requestTidying, type Store, untidyNote, withStoreLock } from './store.ts';
import { surveyedWork } from './survey.ts';

/**
 * How long an object that no checkpoint holds may still be in use. A diff on the screen, or an undo that waits for a yes,
 * uses small ones. A large one is used only by the command that has just staged it.
 */
const IN_USE_FOR_MS = { small: 60 * 60 * 1000, large: 60 * 1000 };
const VERSIONS = 'pack/versions';
/** A pack of versions takes no more once it is this many times their size, so that a turn never copies more than that. */
const FULL_PACK = 1.5;
const PACKING: ConfigPair[] = [
  ['pack.compression', '0'],
  ['pack.threads', '1'],
  ['pack.windowMemory', '256m'],
  ['pack.writeReverseIndex', 'false'],
];

/** Each object that the store needs, with a path that it has there. */
type Needed = Map<string, string>;

/**
 * Makes the store smaller, if it has grown or been thinned since the last time. Each step adds a file before it removes
 * one, and none changes another store, so a kill at any point loses nothing.
 */
export async function tidyStore(store: Store): Promise<void> {
  if (!untidyNote.read(store.dir)) return;
  await withLock(join(store.dir, 'tidy'), async () => {
    const request = untidyNote.read(store.dir);
    try {
      await packVersions(store);
    } finally {
      await withStoreLock(store, async (assertHeld) => {
        await shareCopies(store, await removeSpare(store, assertHeld));
        if (untidyNote.read(store.dir) === request) untidyNote.write(store.dir, '');
      });
    }
  });
}

/** Returns the content that stays. The caller holds the store's lock. */
async function removeSpare(store: Store, assertHeld: () => void): Promise<ObjectFile[]> {
  const [content, drafts] = [contentDir(store.dir), join(store.dir, 'objects')];
  const needed = await neededBy(store);
  const [files, draftFiles] = [await objectFilesIn(content), await objectFilesIn(drafts)];
  assertHeld();
  const spare = new Set(spareAmong(files, needed));
  for (const file of spare) if (isBulky(file) || isOld(file)) removeObjectFile(content, file);
  for (const file of spareAmong(draftFiles, needed)) {
    if (isOld(file)) removeObjectFile(drafts, file);
    else if (isBulky(file)) requestTidying(store);
  }
  return files.filter((file) => !spare.has(file));
}

/** The caller holds the store's lock. */
async function neededBy(store: Store): Promise<Needed> {
  await stopBorrowing(store);
  // Without its lock file, a git that has outlived its sandmux cannot add to the index afterwards.
  rmSync(join(store.dir, 'exact/index.lock'), { force: true });
  const work = surveyedWork(store.dir)?.commit;
  const trees = [
    await store.own.text(['write-tree', '--missing-ok']),
    ...listCheckpoints(store).map(({ tree }) => tree),
    ...(work ? [`${work}^{tree}`] : []),
  ];
  const list = ['rev-list', '--objects', '--missing=allow-any', '--ignore-missing', '--stdin'];
  const lines = (await store.exact.text(list, `${trees.join('\n')}\n`)).split('\n');
  const needed: Needed = new Map(work ? [[work, '']] : []);
  for (const line of lines) {
    const [id = ''] = line.split(' ', 1);
    needed.set(id, line.slice(id.length + 1));
  }
  return needed;
}

/** Whether it holds a large file, in one version or in several. */
function holdsVersions(file: ObjectFile): boolean {
  return isBulky(file) && (!isPack(file) || file.name.startsWith(VERSIONS));
}

/**
 * Puts a large file's new version in a pack with its earlier ones, where git keeps only their differences. The store's
 * lock is not held while git packs, so that no checkpoint is late for this.
 */
async function packVersions(store: Store): Promise<void> {
  const files = (await objectFilesIn(contentDir(store.dir))).filter(holdsVersions);
  if (files.length < 2) return;
  const needed = await withStoreLock(store, () => neededBy(store));
  const byPath = new Map<string, ObjectFile[]>();
  const spare = new Set(spareAmong(files, needed));
  for (const file of files.filter((each) => !spare.has(each))) {
    const path = needed.get(file.ids.find((id) => needed.has(id)) ?? '') ?? '';
    byPath.set(path, [...(byPath.get(path) ?? []), file]);
  }
  const git = store.own.with({ config: PACKING });
  for (const versions of byPath.values()) {
    const size = Math.max(0, ...versions.filter((file) => !isPack(file)).map(({ bytes }) => bytes));
    const joined = versions.filter(({ bytes }) => bytes < size * FULL_PACK);
    if (joined.length < 2) continue;
    const ids = joined.flatMap((file) => file.ids).filter((id) => needed.has(id));
    const pack = ['pack-objects', '-q', '--delta-base-offset', '--window=4', '--depth=200'];
    await git.text([...pack, join(contentDir(store.dir), VERSIONS)], `${ids.join('\n')}\n`);
  }
}

/** The files that hold nothing that is needed, or only what a fuller one holds too. */
function spareAmong(files: ObjectFile[], needed: Needed): ObjectFile[] {
  const covered = new Set<string>();
  return files
    .map((file) => ({ file, ids: file.ids.filter((id) => needed.has(id)) }))
    .sort(
      (a, b) =>
        b.ids.length - a.ids.length || Number(b.file.isShared) - Number(a.file.isShared) || a.file.bytes - b.file.bytes,
    )
    .flatMap(({ file, ids }) => {
      if (ids.every((id) => covered.has(id))) return file;
      for (const id of ids) covered.add(id);
      return [];
    });
}

/**
 * Sessions in different checkouts each read their own files, and may have stored the same. A file's name is a hash of
 * its content. Only one store does this at a time, or two might just swap their copies.
 */
async function shareCopies(store: Store, content: ObjectFile[]): Promise<void> {
  const files = content.filter((file) => isBulky(file) && !file.isShared);
  if (files.length === 0) return;
  const others = otherStoresOf(store).map(contentDir);
  await withLock(join(dirname(store.dir), 'sharing'), () => {
    for (const { name } of files) others.some((other) => linkObjectFile(other, contentDir(store.dir), name));
  });
}

function isOld(file: ObjectFile): boolean {
  return file.modifiedAt < Date.now() - IN_USE_FOR_MS[isBulky(file) ? 'large' : 'small'];
}

function isBulky(file: ObjectFile): boolean {
  return file.ids.length > 0 && (isPack(file) || file.bytes >= LARGE_BYTES);
}

/** Gives way after each folder, since a supervisor relays keys on the same thread. */
async function objectFilesIn(dir: string): Promise<ObjectFile[]> {
  const files = packsIn(dir);
  for (const folder of looseFolders(dir)) {
    files.push(...looseIn(dir, folder));
    await nextTick();
  }
  return files;
}
