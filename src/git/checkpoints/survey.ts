import { array, boolean, object, optional, string } from 'zod/mini';
import { type Head, parentsOf, readHead } from '../core/head.ts';
import { readableName } from '../core/run.ts';
import { capture } from './capture.ts';
import { listCheckpoints } from './checkpoints.ts';
import { changedFiles, changedNames, type Range, totalOf } from './diff.ts';
import { type Base, mergeThreeWay, readBaseFor, standInCommit, unresolvedIn } from './history.ts';
import { knownTo } from './known-files.ts';
import { foldersOf } from './modes.ts';
import { stageAll } from './staging.ts';
import { notedStanding, type Standing } from './standing.ts';
import { type Store, storeNote, withStoreLock } from './store.ts';

/** Another session, with the folder of its store. */
export interface Neighbour {
  id: string;
  name: string;
  dir: string;
}

interface Survey extends Standing {
  branch?: string;
  changes: { added: number; removed: number; files: number };
  conflicts: { checkedAt: string; found: { session?: string; with: string; files: string[] }[] };
}

/**
 * A session's work, committed or not, as it leaves it for the others to merge with. It left its base at `fork`.
 * `landed` says that the base has taken some of its work, which tells a merged session from one that has done nothing.
 */
const workNote = storeNote('work', () =>
  object({
    ...{ checkout: string(), commonDir: string(), commit: string(), fork: string(), files: array(string()) },
    ...{ merging: optional(string()), landed: optional(boolean()) },
  }),
);
type Work = NonNullable<ReturnType<typeof workNote.read>>;

/** Measures a session's work, and finds what it would conflict with. */
export async function survey(store: Store, neighbours: () => Neighbour[]): Promise<Survey> {
  const { head, base, tree, commit, fork } = await locateWork(store);
  const { checkout, commonDir } = store.repository;
  const files = (await changedNames(store, { from: fork, to: commit })).map(readableName);
  const last = workNote.read(store.dir);
  const landed = last && (last.landed || (last.files.length > 0 && files.length === 0 && last.fork !== fork));
  const work: Work = { checkout, commonDir, commit, fork, files, merging: head.merging, landed };
  workNote.write(store.dir, work);
  // Taken after the note is written, so that of two sessions the one with the later time has seen the other's work.
  const checkedAt = new Date().toISOString();
  const found: Survey['conflicts']['found'] = [];
  let isInBase = Boolean(base && landed);
  if (store.worktree && base && files.length > 0) {
    const merged = await mergeThreeWay(store.normal, base.history, commit);
    const unresolved = await unresolvedIn(store, commit, head);
    found.push({ with: store.worktree.base, files: [...new Set([...merged.conflicts, ...unresolved])] });
    // As after a squash or a cherry-pick that was made with git.
    isInBase =
      merged.conflicts.length === 0 && merged.tree === (await store.normal.text(['rev-parse', `${base.tip}^{tree}`]));
  }
  for (const other of files.length > 0 ? neighbours() : []) {
    // A neighbour may be removed, with its store, at any moment.
    const conflicting = await conflictsWith(store, work, other).catch(() => []);
    found.push({ session: other.id, with: other.name, files: conflicting });
  }
  const range = store.worktree ? { from: fork, to: commit } : await sinceTheStart(store);
  const noted = notedStanding(store, tree);
  return {
    ...noted,
    merged: noted.merged || isInBase,
    baseTip: base?.tip,
    behind: base && (await countBehind(store, base, head)),
    branch: head.branch,
    changes: totalOf(await changedFiles(store, range)),
    conflicts: { checkedAt, found: found.filter((conflict) => conflict.files.length > 0) },
  };
}

/** What the last survey found, with the commit that the other sessions were told to merge with. */
export function surveyedWork(dir: string): Work | undefined {
  return workNote.read(dir);
}

/** How many commits of the base a branch lacks. Those of a merge that is under way count as there. */
export async function countBehind({ normal }: Store, { tip }: Base, head: Head): Promise<number> {
  const own = parentsOf(head);
  return own.includes(tip) ? 0 : Number(await normal.text(['rev-list', '--count', tip, '--not', ...own, '--']));
}

/** All that the session changed: in a worktree since it left its base, elsewhere since its first checkpoint. */
export async function wholeRange(store: Store): Promise<Range> {
  if (!store.worktree) return sinceTheStart(store);
  const { fork, commit } = await locateWork(store);
  return { from: fork, to: commit };
}

async function sinceTheStart(store: Store): Promise<Range> {
  const { tree } = await withStoreLock(store, () => capture(store));
  return { from: listCheckpoints(store)[0]?.tree ?? tree, to: tree };
}

async function locateWork(
  store: Store,
): Promise<{ head: Head; base?: Base; tree: string; commit: string; fork: string }> {
  const [head, { tree }] = await Promise.all([readHead(store.repository), stageAll(store, 'normal', knownTo(store))]);
  const commit = await standInCommit(store.normal, tree, parentsOf(head));
  const base = await readBaseFor(store, commit);
  const fork = base && (await store.normal.ask(['merge-base', base.history, commit]));
  return { head, base, tree, commit, fork: fork ?? head.commit ?? (await store.normal.text(['mktree'], '')) };
}

async function conflictsWith(store: Store, ours: Work, other: Neighbour): Promise<string[]> {
  const theirs = workNote.read(other.dir);
  if (theirs?.commonDir !== ours.commonDir || theirs.checkout === ours.checkout) return [];
  const shared = new Set([...meeting(ours.files, theirs.files), ...meeting(theirs.files, ours.files)]);
  if (shared.size === 0) return [];
  const git = store.normal.with({ env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(`${other.dir}/objects`) } });
  const { conflicts } = await mergeThreeWay(git, ours.commit, theirs.commit);
  // The one that left the base later brings the base's own changes along, which are not its doing.
  return ours.fork === theirs.fork ? conflicts : conflicts.filter((path) => shared.has(path));
}

/** The files of one side that the other has changed too, or has made a folder of. */
function meeting(files: string[], others: string[]): string[] {
  const touched = new Set([...others, ...others.flatMap(foldersOf)]);
  return files.filter((path) => touched.has(path));
}
