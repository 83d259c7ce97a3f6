import { link, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf } from '../core/git-folders.ts';
import { entryAt } from '../core/small-file.ts';
import { contentDir, looseName } from './content.ts';
import { requestTidying, type Store } from './store.ts';

// A first checkpoint borrows the repository's objects, which makes a start quick. `git gc` may drop any of them, so the
// store then takes its own. From there on, what a checkpoint adds is written in the store even if the repository has it.

const OBJECT_FILE = /^(pack-[0-9a-f]+\.(pack|idx)|[0-9a-f]{38,62})$/;

/** Gives the store its own of every object in these trees. What the repository has lost already is passed over. */
export async function takeOverObjects(store: Store, trees: string[]): Promise<void> {
  await linkObjects(join(store.repository.commonDir, 'objects'), join(store.dir, 'own'));
  const options = ['--objects', '--no-object-names', '--missing=allow-any', '--ignore-missing', '--stdin'];
  const needed = await store.exact.bytes(['rev-list', ...options], lines(trees));
  const found = await store.own.text(['cat-file', '--buffer', '--batch-check=%(objectname)'], needed);
  const borrowed = (found.match(/^\w+(?= missing$)/gm) ?? []).filter(
    (id) => !entryAt(join(store.dir, 'objects', looseName(id))),
  );
  if (borrowed.length === 0) return;
  const git = store.borrower.with({ config: [['pack.writeReverseIndex', 'false']] });
  await git.text(['pack-objects', '-q', '--window=0', join(contentDir(store.dir), 'pack/pack')], lines(borrowed));
  requestTidying(store);
}

/** Hard links take no room. Across file systems none can be made, and what is needed is then found missing and copied. */
async function linkObjects(from: string, to: string): Promise<void> {
  await mkdir(join(to, 'pack'), { recursive: true });
  for (const { name: folder } of entriesOf(from).filter(({ name }) => /^(pack|[0-9a-f]{2})$/.test(name))) {
    await mkdir(join(to, folder), { recursive: true });
    const files = entriesOf(join(from, folder)).filter((entry) => entry.isFile() && OBJECT_FILE.test(entry.name));
    await Promise.allSettled(files.map(({ name }) => link(join(from, folder, name), join(to, folder, name))));
  }
}

function lines(ids: string[]): string {
  return ids.map((id) => `${id}\n`).join('');
}
