import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cp, mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { SandmuxError } from '../../base/errors.ts';
import { contains, realPath } from '../../base/paths.ts';
import { lfsStorage } from './filters.ts';
import { entriesOf, subfolders } from './git-folders.ts';
import type { OpenRepository } from './run.ts';
import { entryAt } from './small-file.ts';

/** Takes the objects that Git LFS stored in a sandbox that has ended into the user's storage, if they are what they claim. */
export async function importLfsObjects(from: string, repository: OpenRepository): Promise<void> {
  const storage = lfsStorage(repository);
  const folders = entryAt(from)?.isDirectory() ? subfolders(join(from, 'objects')).flatMap(subfolders) : [];
  const files = folders.flatMap((dir) =>
    entriesOf(dir).flatMap((entry) => (entry.isFile() ? join(dir, entry.name) : [])),
  );
  for (const file of files) {
    const id = basename(file);
    const target = lfsObjectPath(storage, id);
    if (entryAt(target) || (await hashOf(file)) !== id) continue;
    // A sandbox that made the repository chose this setting.
    if (!contains(repository.commonDir, storage) && !entryAt(join(storage, 'objects'))) {
      throw new SandmuxError(
        `lfs.storage names ${storage}, where Git LFS has stored nothing yet`,
        'If that is the right place, run `git lfs env` in the project to make it.',
      );
    }
    if (realPath(target) !== target) {
      throw new SandmuxError(
        `${dirname(target)} is reached through a link, and sandmux writes through none in a git folder`,
        'A sandbox may have made it. If you did, name the real folder with `git config lfs.storage`.',
      );
    }
    const partial = `${target}.${process.pid}`;
    await mkdir(dirname(target), { recursive: true });
    await cp(file, partial, { force: false, errorOnExist: true });
    await rename(partial, target);
  }
}

export function lfsObjectPath(storage: string, id: string): string {
  return join(storage, 'objects', id.slice(0, 2), id.slice(2, 4), id);
}

export async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
