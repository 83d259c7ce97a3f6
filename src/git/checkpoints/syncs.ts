import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { array, number, object, string } from 'zod/mini';
import { resolveCommit } from '../core/head.ts';
import { type Git, joinFields } from '../core/run.ts';
import type { Snapshot } from './capture.ts';
import { type Checkpoint, listCheckpoints } from './checkpoints.ts';
import { ABSENT, changedSides, SUBMODULE } from './diff.ts';
import { type Base, isAncestor } from './history.ts';
import { revertStep } from './revert.ts';
import { addFiles } from './staging.ts';
import { type Store, storeNote, withScratch } from './store.ts';

// A checkpoint from before a sync lacks what the base brought. Restored as it is, it would take those changes out again,
// and the next merge would take them out of the base.

/** Each brought in the base's changes between two commits, after the checkpoint of that number. */
const syncsNote = storeNote('syncs', () => array(object({ after: number(), from: string(), to: string() })));

/** Notes that the base is about to be merged into this commit. One that was begun and then undone is forgotten. */
export async function noteSync(store: Store, commit: string, base: Base): Promise<void> {
  const from = await store.normal.ask(['merge-base', base.history, commit]);
  if (!from) return;
  const syncs = syncsNote.read(store.dir) ?? [];
  await dropUnmerged(store, syncs, commit);
  syncsNote.write(store.dir, [...syncs, { after: listCheckpoints(store).at(-1)?.number ?? 0, from, to: base.tip }]);
}

/** A checkpoint's files, with what the branch has got from its base since. `kept` has the raw names of those files. */
export async function withLaterSyncs(store: Store, target: Checkpoint): Promise<{ result: Snapshot; kept: string[] }> {
  const syncs = (syncsNote.read(store.dir) ?? []).filter(({ after }) => after >= target.number);
  // A merge that is still open ends with the undo.
  if (syncs.length > 0) await dropUnmerged(store, syncs, (await resolveCommit(store.repository, 'HEAD')) ?? '');
  let result: Snapshot = target;
  const kept = new Set<string>();
  for (const sync of syncs) {
    const inScope = ([path]: [string, unknown]): boolean => store.scope === '.' || path.startsWith(`${store.scope}/`);
    const changed = [...(await changedSides(store, sync))].filter(inScope);
    const filesOf = (side: 'before' | 'after'): string[] =>
      changed.filter(([, sides]) => ![ABSENT, SUBMODULE].includes(sides[side].mode)).map(([path]) => path);
    const older = await asCheckedOut(store, sync.from, filesOf('before'));
    const newer = await asCheckedOut(store, sync.to, filesOf('after'));
    // To take back the step from the newer to the older is to make the base's change.
    ({ result } = await revertStep(store, newer, older, result));
    for (const [path] of changed) kept.add(path);
  }
  return { result, kept: [...kept] };
}

/** Takes the latest syncs off the list, as far as the commit lacks them. It may lack earlier ones of a rewritten base. */
async function dropUnmerged({ normal }: Store, syncs: { to: string }[], commit: string): Promise<void> {
  for (const { to } of syncs.toReversed()) {
    if (await isAncestor(normal, to, commit)) return;
    syncs.pop();
  }
}

/** Some files of a commit as a checkpoint would hold them: with converted line ends, and the content of LFS pointers. */
function asCheckedOut(store: Store, commit: string, names: string[]): Promise<Snapshot> {
  return withScratch(store, async (scratch) => {
    const cwd = join(scratch, 'files');
    mkdirSync(cwd);
    const there = (view: 'normal' | 'own'): Git =>
      store[view].with({ cwd, env: { GIT_WORK_TREE: cwd, GIT_INDEX_FILE: join(scratch, view) } });
    const [normal, own] = [there('normal'), there('own')];
    await normal.text(['read-tree', commit]);
    await normal.text(['checkout-index', '-z', '--stdin'], joinFields(names));
    await addFiles(own, names);
    return { tree: await own.text(['write-tree', '--missing-ok']) };
  });
}
