import type { Env } from '../base/env.ts';
import { findOpenWork } from './commit.ts';
import { changedFiles } from './diff.ts';
import { readableName } from './run.ts';
import type { Store } from './store.ts';
import { alteredSubmodules } from './submodules.ts';
import type { Worktree } from './worktree.ts';

const MOST_LISTED = 20;

/** What exists only in a worktree, a line each. Ignored files do not count, as they do not for git. */
export async function lossesIn(store: Store, worktree: Worktree, env: Env): Promise<string[]> {
  const { head, tree, leftOut } = await findOpenWork(store);
  const files = await changedFiles(store, { from: head.commit ?? (await store.normal.text(['mktree'], '')), to: tree });
  const lines = [
    ...(head.commit && !head.branch && !(await isOnSomeRef(store, head.commit))
      ? [`the commit ${head.commit.slice(0, 8)}, which is on no branch`]
      : []),
    ...leftOut.map((name) => `${readableName(name)} (git cannot take it)`),
    ...(await alteredSubmodules(worktree, store.normal, tree, env)).map((path) => `${path} (a submodule with changes)`),
    ...files.map(({ path, status }) => `${path} (${status}, not committed)`),
  ];
  const more = lines.length - MOST_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : lines;
}

async function isOnSomeRef({ repository }: Store, commit: string): Promise<boolean> {
  return (await repository.git.text(['for-each-ref', '--count=1', '--contains', commit])) !== '';
}
