import { createHash } from 'node:crypto';
import { linkSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withLock } from '../../base/lock.ts';
import { type ConfigPair, type Git, joinFields } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { contentDir, LARGE_BYTES, linkObjectFile, looseName, packsIn } from './content.ts';
import { addFiles, entriesIn, MANY_FILES, type Pending, removeFiles, staleIn } from './staging.ts';
import { type Store, withScratch } from './store.ts';

/** git compares each file that it streams into a pack with all those before it. */
const FILES_PER_PACK = 5000;
/** Compressing would take ten times as long as the rest, while an agent waits to start. */
const AS_THEY_ARE: ConfigPair[] = [
  ['core.compression', '0'],
  ['core.fsync', 'none'],
  ['pack.writeReverseIndex', 'false'],
];

/**
 * Brings many or large changed files into the store's index. What one of the `neighbours`, which are the stores of the
 * same checkout, has read already is taken from there. They take turns, so that of several only the first reads a file.
 */
export async function addInBulk(store: Store, git: Git, pending: Pending, neighbours: () => string[]): Promise<void> {
  await removeFiles(git, pending.removed);
  const checkout = createHash('sha1').update(store.repository.checkout).digest('hex');
  let work: Promise<void> | undefined;
  const add = async (): Promise<void> => {
    const writtenAt = (dir: string): number => entryAt(join(dir, 'exact/index'))?.mtimeMs ?? 0;
    const [donor] = neighbours().sort((a, b) => writtenAt(b) - writtenAt(a));
    // A neighbour may be removed at any moment, and the files can always be read instead.
    const taken = new Set(donor ? await takeFrom(donor, store, pending).catch(() => []) : []);
    await readFiles(git, { ...pending, changed: pending.changed.filter((path) => !taken.has(path)) });
  };
  // The lock only saves work, so the checkpoint does not depend on getting or keeping it.
  await withLock(join(dirname(store.dir), checkout), () => (work = add())).catch(() => work ?? add());
}

async function readFiles(git: Git, { changed, sizes }: Pending): Promise<void> {
  const small = changed.filter((path) => (sizes.get(path) ?? 0) < LARGE_BYTES);
  const packed = new Set(small.length >= MANY_FILES ? small : []);
  const plain = git.with({ config: AS_THEY_ARE });
  for (let at = 0; at < packed.size; at += FILES_PER_PACK) {
    await addFiles(plain.with({ config: [['core.bigFileThreshold', '0']] }), small.slice(at, at + FILES_PER_PACK));
  }
  await addFiles(
    plain,
    changed.filter((path) => !packed.has(path)),
  );
}

/**
 * Takes the donor's entries and objects for the changed files that are still as it saw them, and returns their names.
 * An entry's file times cannot be copied alone, so its whole index is taken, and all other entries are put back.
 */
function takeFrom(donor: string, store: Store, { changed }: Pending): Promise<string[]> {
  return withScratch(store, async (scratch) => {
    const index = join(scratch, 'index');
    // A link keeps the index's own time, by which git knows which entries it may trust.
    linkSync(join(donor, 'exact/index'), index);
    const git = store.exact.with({ env: { GIT_INDEX_FILE: index } });
    const [ours, theirs, outdated] = await Promise.all([entriesIn(store.exact), entriesIn(git), staleIn(git, store)]);
    const stale = new Set(outdated);
    const idOf = (path: string): string => theirs.get(path)?.split(' ')[1] ?? '';
    const current = changed.filter((path) => theirs.has(path) && !stale.has(path));
    if (current.length === 0) return [];
    const linked = linkObjects(contentDir(donor), contentDir(store.dir), new Set(current.map(idOf)));
    const taken = new Set(current.filter((path) => linked.has(idOf(path))));
    const lines = [
      ...[...theirs.keys()].flatMap((path) => (taken.has(path) || ours.has(path) ? [] : `0 ${idOf(path)}\t${path}`)),
      ...[...ours].flatMap(([path, entry]) =>
        taken.has(path) || theirs.get(path) === entry ? [] : `${entry}\t${path}`,
      ),
    ];
    if (lines.length > 0) await git.text(['update-index', '-z', '--index-info'], joinFields(lines));
    // An undo overwrites only files whose entries have their present times.
    if (lines.length + stale.size > 0) await git.text(['update-index', '-q', '--ignore-submodules', '--refresh']);
    renameSync(index, join(store.dir, 'exact/index'));
    return [...taken];
  });
}

/** Returns those of the objects that could be linked. */
function linkObjects(from: string, to: string, wanted: Set<string>): Set<string> {
  const linked = new Set<string>();
  for (const { name, ids } of packsIn(from)) {
    if (ids.some((id) => wanted.has(id)) && linkObjectFile(from, to, name)) for (const id of ids) linked.add(id);
  }
  for (const id of wanted) if (!linked.has(id) && linkObjectFile(from, to, looseName(id))) linked.add(id);
  return linked;
}
