import type { Env } from '../../base/env.ts';
import { changedFiles, changedNames } from '../checkpoints/diff.ts';
import type { Store } from '../checkpoints/store.ts';
import { readableName } from '../core/run.ts';
import { describeOperation, operationIn } from '../core/under-way.ts';
import type { Worktree } from '../core/worktree.ts';
import { editedAmong } from '../worktrees/copy-files.ts';
import { alteredSubmodules } from '../worktrees/submodules.ts';
import { findOpenWork } from './commit.ts';

const MOST_LISTED = 20;

/** What exists only in a worktree, a line each. Ignored files do not count, as they do not for git. */
export async function lossesIn(store: Store, worktree: Worktree, env: Env): Promise<string[]> {
  const { head, tree, leftOut, copies } = await findOpenWork(store);
  const range = { from: head.commit ?? (await store.normal.text(['mktree'], '')), to: tree };
  const [files, open, staged] = await Promise.all([
    changedFiles(store, range),
    changedNames(store, range),
    stagedIn(store, range.from),
  ]);
  const operation = operationIn(store.repository.gitDir);
  const lines = [
    // What a merge has changed is listed with the files.
    ...(operation && operation !== 'merge' ? [`${describeOperation(operation)} that is under way`] : []),
    ...(head.commit && !head.branch && !(await isOnSomeRef(store, head.commit))
      ? [`the commit ${head.commit.slice(0, 8)}, which is on no branch`]
      : []),
    ...leftOut.map((name) => `${readableName(name)} (git cannot take it)`),
    ...(await alteredSubmodules(worktree, store.normal, tree, env)).map((path) => `${path} (a submodule with changes)`),
    ...editedAmong(worktree.path, copies).map((name) => `${readableName(name)} (a copied file with changes)`),
    ...files.map(({ path, status }) => `${path} (${status}, not committed)`),
    ...staged
      .filter((name) => !open.includes(name))
      .map((name) => `${readableName(name)} (a version that is only staged)`),
  ];
  const more = lines.length - MOST_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : lines;
}

/** Raw names of the files that the index has another version of. */
function stagedIn({ repository }: Store, commit: string): Promise<string[]> {
  return repository.git.fields(['diff-index', '--cached', '-z', '--name-only', '--diff-filter=AMT', commit, '--']);
}

async function isOnSomeRef({ repository }: Store, commit: string): Promise<boolean> {
  return (await repository.git.text(['for-each-ref', '--count=1', '--contains', commit])) !== '';
}
