import { array, object, string } from 'zod/mini';
import { branchTip, type Head, resolveCommit } from '../core/head.ts';
import { isOn } from '../core/open-repository.ts';
import { type Git, readableName, splitFields } from '../core/run.ts';
import { changedNames } from './diff.ts';
import { type Store, storeNote } from './store.ts';

interface ThreeWay {
  /** With markers in the files that conflict. */
  tree: string;
  conflicts: string[];
}

export interface Base {
  tip: string;
  /** The tip, or a stand-in with the same files whose history also has what was squashed into it. */
  history: string;
  /** The commit that the session started from, if the base has been rewritten and no longer has it. */
  lostStart?: string;
  /** The commit with the user's uncommitted changes that went to a site, while the branch has it and the base does not. */
  carried?: string;
}

/** How a session's branch stands to its base, as far as git cannot tell. */
export interface HistoryNotes {
  start?: string;
  carried?: string;
  takenOut?: TakenOut;
  squashes: Squash[];
}

type Squash = { commit: string; of: string };

/** A merge of that commit of the base has taken the changes of a lost start out of the branch's files. */
type TakenOut = { start: string; by: string };

const MARKER_LINES = '-G^(<{7}|>{7}) ';

const startNote = storeNote('start', () => string());
const carriedNote = storeNote('carried', () => string());
const takenOutNote = storeNote('taken-out', () => object({ start: string(), by: string() }));
const squashesNote = storeNote('squashes', () => array(object({ commit: string(), of: string() })));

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
export function standInCommit(git: Git, tree: string, parents: string[], message = 'Work\n'): Promise<string> {
  return git.with({ env: STAND_IN_AUTHOR }).text(['commit-tree', tree, ...parentArgs(parents)], message);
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
    if ((await isAncestor(git, squash.commit, tip)) && (await resolveCommit(store.repository, squash.of))) {
      return { tip, history: await standInCommit(git, `${tip}^{tree}`, [tip, squash.of]) };
    }
  }
  return { tip, history: tip };
}

/**
 * The base to measure and merge a commit against. Where the user has amended or rebased what the session started from,
 * its history has the old commits too, or they would pass for the session's work and come back with it.
 */
export async function readBaseFor(store: Store, commit: string, git = store.normal): Promise<Base | undefined> {
  const base = await withCarried(store, await readBase(store, git), commit);
  const start = startNote.read(store.dir);
  if (!base || !start || start === base.tip) return base;
  if ((await isAncestor(git, start, base.history)) || !(await isAncestor(git, start, commit))) return base;
  // Merging the old commits in a second time would bring back the conflict that has been resolved.
  const takenOut = takenOutNote.read(store.dir);
  if (takenOut?.start === start && (await isAncestor(git, takenOut.by, commit))) return { ...base, lostStart: start };
  const history = await standInCommit(git, `${base.tip}^{tree}`, [base.history, start]);
  return { ...base, history, lostStart: start };
}

/** Notes where the session's branch leaves its base, before the session has done anything, and after a sync. */
export async function noteStart({ dir, repository, worktree }: Store): Promise<void> {
  if (!worktree) return;
  const branches = [worktree.base, worktree.branch].map((name) => `refs/heads/${name}`);
  const { code, stdout } = await repository.git.run(['merge-base', ...branches], { accept: [0, 1, 128] });
  if (code === 0) startNote.write(dir, stdout.toString().trim());
}

/** After a sync that leaves a lost start in the branch's history. */
export function noteTakenOut({ dir }: Store, { lostStart, tip }: Base): void {
  if (lostStart) takenOutNote.write(dir, { start: lostStart, by: tip });
}

/** A fork has its original's note already. */
export async function noteFirstStart(store: Store): Promise<void> {
  if (!startNote.read(store.dir)) await noteStart(store);
}

/** The session's work starts after that commit. */
export function noteCarried({ dir }: Store, commit: string): void {
  for (const note of [carriedNote, startNote]) note.write(dir, commit);
}

/** A fork, and a session's worktree at a site, stand to the base as the original does. */
export function readHistory(store: Store): HistoryNotes {
  const [start, carried] = [startNote.read(store.dir), carriedNote.read(store.dir)];
  return { start, carried, takenOut: takenOutNote.read(store.dir), squashes: readSquashes(store) };
}

export function writeHistory({ dir }: Store, { start, carried, takenOut, squashes }: HistoryNotes): void {
  if (start) startNote.write(dir, start);
  if (carried) carriedNote.write(dir, carried);
  if (takenOut) takenOutNote.write(dir, takenOut);
  squashesNote.write(dir, squashes);
}

/** Whether the base has all the commits that the session has made. */
export async function isAllInBase(store: Store, tip: string): Promise<boolean> {
  const base = await readBase(store);
  return base !== undefined && (tip === carriedNote.read(store.dir) || isAncestor(store.normal, tip, base.history));
}

/** Noted before the base moves. It counts only once the base has the commit. */
export function noteSquash(store: Store, squash: Squash): void {
  squashesNote.write(store.dir, [...readSquashes(store), squash]);
}

/** The files in which git has left conflict markers that neither side had: for a merge, or for a stash that was applied. */
export async function unresolvedIn(store: Store, tree: string, { commit, merging }: Head): Promise<string[]> {
  if (!commit) return [];
  const marked = (from: string): Promise<string[]> => changedNames(store, { from, to: tree }, MARKER_LINES);
  const suspects = merging ? await marked(merging) : await unmergedIn(store);
  if (suspects.length === 0) return [];
  return (await marked(commit)).filter((name) => suspects.includes(name)).map(readableName);
}

/** The files in which a branch's commits add or remove conflict markers. */
export async function markedOnBranch(store: Store, base: string, tip: string): Promise<string[]> {
  const from = await store.writer.ask(['merge-base', base, tip]);
  return from ? (await changedNames(store, { from, to: tip }, MARKER_LINES)).map(readableName) : [];
}

async function withCarried({ dir, normal }: Store, base: Base | undefined, commit: string): Promise<Base | undefined> {
  const carried = carriedNote.read(dir);
  if (!base || !carried) return base;
  const isApart = (await isAncestor(normal, carried, commit)) && !(await isAncestor(normal, carried, base.tip));
  return isApart ? { ...base, carried } : base;
}

async function unmergedIn({ repository }: Store): Promise<string[]> {
  const entries = await repository.git.fields(['ls-files', '-z', '--unmerged']);
  return entries.map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

function readSquashes(store: Store): Squash[] {
  return squashesNote.read(store.dir) ?? [];
}

function parentArgs(parents: string[]): string[] {
  return parents.flatMap((parent) => ['-p', parent]);
}
