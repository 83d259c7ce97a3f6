import { changedNames } from './diff.ts';
import { branchTip, type Head } from './head.ts';
import { isOn } from './open-repository.ts';
import { readableName, splitFields, type Git } from './run.ts';
import { readNote, writeNote, type Store } from './store.ts';

export interface ThreeWay {
  /** With markers in the files that conflict. */
  tree: string;
  conflicts: string[];
}

export interface Base {
  tip: string;
  /** The tip, or a stand-in with the same files whose history also has what was squashed into it. */
  history: string;
}

interface Squash {
  commit: string;
  of: string;
}

const STAND_IN_AUTHOR = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'sandmux'],
    [`GIT_${role}_EMAIL`, 'sandmux@localhost'],
  ]),
);

/** Merges two commits without touching any checkout. */
export async function mergeThreeWay(git: Git, ours: string, theirs: string): Promise<ThreeWay> {
  const options = ['--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];
  const { code, stdout } = await git.run(['merge-tree', ...options, ours, theirs], { accept: [0, 1] });
  const [tree = '', ...names] = splitFields(stdout);
  // Where a file meets a folder, git moves the file to a name that ends in its side's commit.
  const conflicts = new Set(names.map((name) => readableName(name).replace(/~[0-9a-f]{40,64}$/, '')));
  return { tree, conflicts: code === 1 && conflicts.size === 0 ? ['(a renamed folder)'] : [...conflicts] };
}

/** A commit that no branch will hold, made so that uncommitted work can be merged. */
export function standInCommit(git: Git, tree: string, parents: string[]): Promise<string> {
  return git.with({ env: STAND_IN_AUTHOR }).text(['commit-tree', tree, ...parentArgs(parents)], 'Work\n');
}

/** A commit in the user's repository, in their name and signed if they sign. No branch moves. */
export function makeCommit(store: Store, tree: string, parents: string[], message: string | Buffer): Promise<string> {
  const sign = isOn(store.repository, 'commit.gpgsign') ? ['-S'] : [];
  return store.writer.with({ cwd: store.dir }).text(['commit-tree', ...sign, tree, ...parentArgs(parents)], message);
}

/** Whether moving a branch from `base` to `tip` would keep the branch's own commits on its line of first parents. */
export async function continues(git: Git, base: string, tip: string): Promise<boolean> {
  const line = await git.text(['rev-list', '--first-parent', '--parents', tip, `^${base}`, '--']);
  return line.trim().split('\n').at(-1)?.split(' ')[1] === base;
}

export async function isAncestor(git: Git, ancestor: string, commit: string): Promise<boolean> {
  const { code } = await git.run(['merge-base', '--is-ancestor', ancestor, commit], { accept: [0, 1, 128] });
  return code === 0;
}

/** The branch that the session's worktree is merged into, if it has one and that still exists. */
export async function readBase(store: Store, git = store.normal): Promise<Base | undefined> {
  const tip = store.worktree && (await branchTip(store.repository, store.worktree.base));
  if (!tip) return undefined;
  for (const squash of readSquashes(store).toReversed()) {
    if (await isAncestor(git, squash.commit, tip)) {
      return { tip, history: await standInCommit(git, `${tip}^{tree}`, [tip, squash.of]) };
    }
  }
  return { tip, history: tip };
}

/** Noted before the base moves. It counts only once the base has the commit. */
export function noteSquash(store: Store, squash: Squash): void {
  writeNote(store.dir, 'squashes', [...readSquashes(store), squash]);
}

/** The files in which a merge that is under way has left markers that neither side had. */
export async function unresolvedIn(store: Store, tree: string, { commit, merging }: Head): Promise<string[]> {
  if (!commit || !merging) return [];
  const marked = (from: string): Promise<string[]> => changedNames(store, { from, to: tree }, '-G^(<{7}|>{7}) ');
  const [ours, theirs] = await Promise.all([marked(commit), marked(merging)]);
  return ours.filter((name) => theirs.includes(name)).map(readableName);
}

function readSquashes(store: Store): Squash[] {
  return readNote<Squash[]>(store.dir, 'squashes') ?? [];
}

function parentArgs(parents: string[]): string[] {
  return parents.flatMap((parent) => ['-p', parent]);
}
