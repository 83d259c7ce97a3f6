import { basename } from 'node:path';
import { printable } from '../../../base/text.ts';
import { readableName } from '../../core/run.ts';
import { entryAt } from '../../core/small-file.ts';
import type { Copy } from '../copy-tree.ts';
import { compareStaged, copyStillFiles, moveIn, withStaging } from '../staged-copy.ts';
import { entriesIn } from '../walk.ts';
import { mendPaths } from './own-path.ts';
import { filesOf, type KeptResult } from './store.ts';

/** Gives a new worktree a copy of a kept result. If it cannot, it throws the reason before it changes the worktree. */
export function restoreResult(top: string, result: KeptResult, how: Pick<Copy, 'env' | 'onProgress'>): Promise<void> {
  return withStaging(top, async (staged) => {
    const from = filesOf(result);
    const { ino, ctimeMs } = entryAt(result.dir) ?? {};
    await copyStillFiles({ ...how, from, to: staged, names: entriesIn(from, '').map(({ name }) => name) });
    const now = entryAt(result.dir);
    if (!now || now.ino !== ino || now.ctimeMs !== ctimeMs) throw new Error('it was removed during the copy');
    mendPaths(staged, result.toMend, result.madeIn, basename(top));
    const { free, taken } = compareStaged(staged, top);
    const clash = taken.find((name) => !result.replaces.includes(name));
    if (clash) throw new Error(`this worktree has a ${printable(readableName(clash))} of its own`);
    moveIn(staged, top, [...free, ...taken]);
  });
}
