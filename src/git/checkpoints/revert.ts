import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { joinFields } from '../core/run.ts';
import { isSame, type Snapshot } from './capture.ts';
import { ABSENT, changedNames, changedSides, type Side } from './diff.ts';
import { readModes, saveModes } from './modes.ts';
import { type Store, withScratch } from './store.ts';

/** The files as they are now, less one step. Names are raw. */
interface Reversal {
  result: Snapshot;
  /** Files whose later changes stay. */
  kept: string[];
  /** Files in which later changes meet the step's own. The result has those places as they were before the step. */
  overlaps: string[];
}

interface Versions {
  before: Side;
  after: Side;
  now: Side;
}

/**
 * Takes a step back out of the present files, as `git revert` would. It merges file by file, because `merge-tree` can
 * only leave markers where two changes meet, and obeys attributes that the agent may have written.
 */
export async function revertStep(store: Store, before: Snapshot, after: Snapshot, now: Snapshot): Promise<Reversal> {
  if (isSame(after, now)) return { result: before, kept: [], overlaps: [] };
  const [step, since] = await Promise.all([
    changedSides(store, { from: before.tree, to: after.tree }),
    changedSides(store, { from: after.tree, to: now.tree }),
  ]);
  const overlaps = new Set<string>();
  const tree = await withScratch(store, async (scratch) => {
    const entries: string[] = [];
    for (const [path, sides] of step) {
      const present = since.get(path)?.after ?? sides.after;
      const { side, overlap } = await revertFile(store, scratch, { ...sides, now: present });
      if (overlap) overlaps.add(path);
      if (!isSameSide(side, present)) entries.push(`${side.mode} ${side.id}\t${path}`);
    }
    const git = store.own.with({ env: { GIT_INDEX_FILE: join(scratch, 'index') } });
    await store.exact.with({ env: { GIT_INDEX_FILE: join(scratch, 'index') } }).text(['read-tree', now.tree]);
    await git.text(['update-index', '-z', '--index-info'], joinFields(entries));
    return git.text(['write-tree', '--missing-ok']);
  });
  // A file that comes back pushes out a folder of the same name, and the other way round.
  for (const path of await changedNames(store, { from: now.tree, to: tree })) if (!step.has(path)) overlaps.add(path);
  return {
    result: { tree, modes: revertModes(store, before, after, now, overlaps) },
    kept: [...since.keys()].filter((path) => !overlaps.has(path)),
    overlaps: [...overlaps],
  };
}

async function revertFile(
  store: Store,
  scratch: string,
  versions: Versions,
): Promise<{ side: Side; overlap: boolean }> {
  const { before, after, now } = versions;
  if (isSameSide(now, after) || isSameSide(now, before)) return { side: before, overlap: false };
  if (![before, after, now].every(({ mode }) => mode.startsWith('100'))) return { side: before, overlap: true };
  const mode = now.mode === after.mode ? before.mode : now.mode;
  if (now.id === after.id) return { side: { mode, id: before.id }, overlap: false };
  if (before.id === after.id) return { side: { mode, id: now.id }, overlap: false };
  const { id, overlap } = await revertLines(store, scratch, versions);
  return { side: { mode, id }, overlap };
}

async function revertLines(
  store: Store,
  scratch: string,
  versions: Versions,
): Promise<{ id: string; overlap: boolean }> {
  const names = ['now', 'after', 'before'] as const;
  for (const name of names) {
    writeFileSync(join(scratch, name), await store.exact.bytes(['cat-file', 'blob', versions[name].id]));
  }
  const merge = ['merge-file', '-p', ...names.map((name) => join(scratch, name))];
  // The status is the number of conflicts, or 255 for a binary file.
  const tried = await store.exact.run(merge, { accept: [...Array(128).keys(), 255] });
  if (tried.code === 255) return { id: versions.before.id, overlap: true };
  const merged = tried.code === 0 ? tried.stdout : await store.exact.bytes([...merge, '--theirs']);
  return { id: await store.own.text(['hash-object', '-w', '--stdin'], merged), overlap: tried.code > 0 };
}

function revertModes(
  store: Store,
  before: Snapshot,
  after: Snapshot,
  now: Snapshot,
  overlaps: Set<string>,
): string | undefined {
  const [old, made] = [readModes(store, before.modes), readModes(store, after.modes)];
  const modes = readModes(store, now.modes);
  for (const path of new Set([...old.keys(), ...made.keys()])) {
    if (modes.get(path) !== made.get(path) && !overlaps.has(path)) continue;
    const mode = old.get(path);
    if (mode === undefined) modes.delete(path);
    else modes.set(path, mode);
  }
  return saveModes(store, modes);
}

function isSameSide(a: Side, b: Side): boolean {
  return a.mode === b.mode && (a.mode === ABSENT || a.id === b.id);
}
