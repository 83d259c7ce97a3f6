import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf } from '../core/git-folders.ts';
import { entryAt } from '../core/small-file.ts';

// Sessions share content through hard links to each other's object files, which git never changes. Each store is thus
// whole by itself, and the file system frees a file when the last store lets go of it.

/** A file from this size on has an object file to itself, until there is a second version to pack it with. */
export const LARGE_BYTES = 1024 * 1024;

/** A pack, or one loose object. */
export interface ObjectFile {
  /** Its path in the folder of objects. */
  name: string;
  ids: string[];
  bytes: number;
  modifiedAt: number;
  isShared: boolean;
}

/** The objects that sandmux has written for a store's checkpoints. None is a link to a file of the repository. */
export function contentDir(storeDir: string): string {
  return join(storeDir, 'content');
}

export function looseName(id: string): string {
  return `${id.slice(0, 2)}/${id.slice(2)}`;
}

export function isPack({ name }: Pick<ObjectFile, 'name'>): boolean {
  return name.endsWith('.pack');
}

/** What a killed git left behind is listed too, with no ids. */
export function packsIn(dir: string): ObjectFile[] {
  const names = entriesOf(join(dir, 'pack')).map(({ name }) => `pack/${name}`);
  return names
    .filter((name) => !name.endsWith('.idx'))
    .flatMap((name) => describe(dir, name, names.includes(indexOf(name)) ? idsInPack(dir, name) : []));
}

export function looseFolders(dir: string): string[] {
  return entriesOf(dir).flatMap(({ name }) => (name.length === 2 ? name : []));
}

export function looseIn(dir: string, folder: string): ObjectFile[] {
  return entriesOf(join(dir, folder)).flatMap(({ name }) =>
    describe(dir, `${folder}/${name}`, /^[0-9a-f]+$/.test(name) ? [folder + name] : []),
  );
}

/** Links an object file into another folder of objects, in place of any copy there. Returns whether it could. */
export function linkObjectFile(from: string, to: string, name: string): boolean {
  if (!entryAt(join(from, name))) return false;
  try {
    mkdirSync(dirname(join(to, name)), { recursive: true });
    // git finds a pack by its index, so that comes last.
    for (const part of isPack({ name }) ? [name, indexOf(name)] : [name]) {
      const draft = join(to, `${part}.${randomUUID()}`);
      linkSync(join(from, part), draft);
      renameSync(draft, join(to, part));
      // A rename between two links to the same file leaves both.
      rmSync(draft, { force: true });
    }
    return true;
  } catch {
    return false;
  }
}

export function removeObjectFile(dir: string, { name }: ObjectFile): void {
  if (isPack({ name })) rmSync(join(dir, indexOf(name)), { force: true });
  rmSync(join(dir, name), { force: true });
}

function describe(dir: string, name: string, ids: string[]): ObjectFile[] {
  const stat = entryAt(join(dir, name));
  return stat ? [{ name, ids, bytes: stat.size, modifiedAt: stat.mtimeMs, isShared: stat.nlink > 1 }] : [];
}

function indexOf(pack: string): string {
  return `${pack.replace(/\.pack$/, '')}.idx`;
}

/** An index has a header, 256 running counts, and then the ids. They are as long as the checksum in the pack's name. */
function idsInPack(dir: string, name: string): string[] {
  const index = readFileSync(join(dir, indexOf(name)));
  const [start, length] = [8 + 256 * 4, (/([0-9a-f]+)\.pack$/.exec(name)?.[1]?.length ?? 0) / 2];
  return Array.from({ length: index.readUInt32BE(start - 4) }, (_, at) =>
    index.toString('hex', start + at * length, start + (at + 1) * length),
  );
}
