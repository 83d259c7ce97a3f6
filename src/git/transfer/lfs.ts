// git's objects hold only pointers to the files in Git LFS. The content travels apart, from one end's LFS storage to the
// other's, which takes it only under its own hash.
import { constants, createReadStream, createWriteStream, mkdirSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { realPath } from '../../base/paths.ts';
import { LFS_POINTER, MAX_POINTER_BYTES } from '../../guest/lfs-pointer.ts';
import { type Store, withScratch } from '../checkpoints/store.ts';
import { filtersOf, hasPlainLfs, lfsStorage } from '../core/filters.ts';
import { hashOf, importLfsObjects, lfsObjectPath } from '../core/lfs.ts';
import { type Git, type OpenRepository, pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { presentAmong } from './packs.ts';

export interface LfsObject {
  id: string;
  size: number;
}

/** The ids that the pointers name in all that `wanted` leads to, but for what the commits in `known` do. */
export async function pointersIn(git: Git, wanted: string[], known: string[] = []): Promise<string[]> {
  const spared = await presentAmong(git, [...known, ...known.map((commit) => `${commit}^{tree}`)]);
  const small = [
    '--filter=object:type=blob',
    `--filter=blob:limit=${MAX_POINTER_BYTES + 1}`,
    '--filter-provided-objects',
  ];
  const revisions = [...wanted, ...spared.map((id) => `^${id}`)].map((line) => `${line}\n`).join('');
  const blobs = await git.bytes(['rev-list', '--objects', '--no-object-names', ...small, '--stdin'], revisions);
  const texts = (await git.bytes(['cat-file', '--batch=%(objecttype)'], blobs)).toString('latin1').split(/\n?^blob\n/m);
  const pointers = texts.map((text) => text.replace(/\n+$/, '\n')).filter((text) => LFS_POINTER.test(text));
  return [...new Set(pointers.flatMap((text) => /^oid sha256:([0-9a-f]{64})$/m.exec(text)?.[1] ?? []))];
}

/** Those of the ids whose content is in the repository's storage. */
export function storedAmong(repository: OpenRepository, ids: string[]): LfsObject[] {
  return ids.flatMap((id) => {
    const file = lfsObjectPath(lfsStorage(repository), id);
    const stat = realPath(file) === file ? entryAt(file) : undefined;
    return stat?.isFile() ? { id, size: stat.size } : [];
  });
}

/** Stores what `git add` would of these files, since sandmux's own filter stores nothing. Names are raw. */
export async function storeLfsFiles(store: Store, names: string[]): Promise<void> {
  const { repository } = store;
  const filtered = hasPlainLfs(repository) ? await filtersOf(repository, names) : [];
  const files = filtered.filter(([, filter]) => filter === 'lfs').map(([name]) => pathOf(repository.checkout, name));
  if (files.length === 0) return;
  await withScratch(store, async (scratch) => {
    const copy = join(scratch, 'copy');
    for (const file of files.filter((each) => entryAt(each)?.isFile())) {
      const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      await pipeline(handle.createReadStream(), createWriteStream(copy));
      renameSync(copy, placeIn(scratch, await hashOf(copy)));
    }
    await importLfsObjects(scratch, repository);
  });
}

/** Writes their content, one after another. */
export function sendLfsObjects(repository: OpenRepository, objects: LfsObject[], stream: Writable): Promise<void> {
  return pipeline(async function* () {
    for (const { id } of objects) yield* createReadStream(lfsObjectPath(lfsStorage(repository), id));
  }, stream);
}

/** Takes a file that `sendLfsObjects` has written. Returns the ids whose content was not what they claim. */
export async function keepLfsObjects(
  repository: OpenRepository,
  objects: LfsObject[],
  file: string,
  scratch: string,
): Promise<string[]> {
  let start = 0;
  for (const { id, size } of objects) {
    const part = size > 0 ? createReadStream(file, { start, end: start + size - 1 }) : [];
    await pipeline(part, createWriteStream(placeIn(scratch, id)));
    start += size;
  }
  await importLfsObjects(scratch, repository);
  return objects.flatMap(({ id }) => (storedAmong(repository, [id]).length > 0 ? [] : id));
}

function placeIn(storage: string, id: string): string {
  const file = lfsObjectPath(storage, id);
  mkdirSync(dirname(file), { recursive: true });
  return file;
}
