import { findOpenWork } from './commit.ts';
import { changedFiles, SUBMODULE } from './diff.ts';
import { entriesOf } from './git-folders.ts';
import { readableName } from './run.ts';
import type { Store } from './store.ts';

const MOST_LISTED = 20;

/** What exists only in a worktree, a line each. Ignored files do not count, as they do not for git. */
export async function lossesIn(given: Store): Promise<string[]> {
  const store = { ...given, scope: '.' };
  const { head, tree, leftOut } = await findOpenWork(store);
  const files = await changedFiles(store, { from: head.commit ?? (await store.normal.text(['mktree'], '')), to: tree });
  const lines = [
    ...(head.commit && !head.branch && !(await isOnSomeRef(store, head.commit))
      ? [`the commit ${head.commit.slice(0, 8)}, which is on no branch`]
      : []),
    ...leftOut.map((name) => `${readableName(name)} (git cannot take it)`),
    ...(await filledSubmodules(store, tree)).map((path) => `${path} (a repository of its own)`),
    ...files.map(({ path, status }) => `${path} (${status}, not committed)`),
  ];
  const more = lines.length - MOST_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : lines;
}

async function isOnSomeRef({ repository }: Store, commit: string): Promise<boolean> {
  return (await repository.git.text(['for-each-ref', '--count=1', '--contains', commit])) !== '';
}

/** Only git under their own configuration could say whether these hold unsaved work. */
async function filledSubmodules({ normal, repository }: Store, tree: string): Promise<string[]> {
  return (await normal.fields(['ls-tree', '-r', '-z', tree]))
    .filter((entry) => entry.startsWith(SUBMODULE))
    .map((entry) => readableName(entry.slice(entry.indexOf('\t') + 1)))
    .filter((path) => entriesOf(`${repository.checkout}/${path}`).length > 0);
}
