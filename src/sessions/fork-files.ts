import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { withLock } from '../base/lock.ts';
import { capture } from '../git/checkpoints/capture.ts';
import { changedNames } from '../git/checkpoints/diff.ts';
import { applyModes, readModes } from '../git/checkpoints/modes.ts';
import { type Store, withScratch, withStoreLock } from '../git/checkpoints/store.ts';
import { readableName } from '../git/core/run.ts';
import type { Worktree } from '../git/core/worktree.ts';
import { fillWorktree } from '../git/worktrees/make.ts';
import { worktreeLock } from '../git/worktrees/place.ts';
import { alteredSubmodules } from '../git/worktrees/submodules.ts';

interface Copy {
  /** The commit that the new worktree's branch is on. */
  commit: string;
  /** The patterns of `copy_files`. */
  copy: string[];
  onProgress?(text: string): void;
}

/** Fills a new, empty worktree with a session's files as they are now, byte for byte. Returns warnings. */
export function copyWork(store: Store, worktree: Worktree, { commit, ...contents }: Copy, env: Env): Promise<string[]> {
  const { path } = worktree;
  return withLock(worktreeLock(env, path), async () => {
    const warnings = await fillWorktree(worktree, store.repository, contents, env);
    return withStoreLock(store, async () => {
      const { tree, modes, leftOut } = await capture(store);
      // git writes the files, because it follows no link that the commit has put in their way.
      await withScratch(store, async (scratch) => {
        const git = store.exact.with({
          cwd: path,
          env: { GIT_WORK_TREE: path, GIT_INDEX_FILE: join(scratch, 'index') },
        });
        await git.text(['read-tree', commit]);
        await git.text(['update-index', '-q', '--refresh']);
        await git.text(['read-tree', '--reset', '-u', tree]);
      });
      const unusual = readModes(store, modes);
      const files = [...unusual.keys(), ...(await changedNames(store, { from: commit, to: tree }, '--diff-filter=d'))];
      await applyModes({ ...store, repository: { ...store.repository, checkout: path } }, unusual, files);
      const submodules = store.worktree ? await alteredSubmodules(store.worktree, store.normal, tree, env) : [];
      return [
        ...warnings,
        ...leftOut.map(
          (name) => `${readableName(name)} is not copied: it is a nested repository, unreadable or too large`,
        ),
        ...submodules.map((name) => `the changes in the submodule ${name} are not copied`),
      ];
    });
  });
}
