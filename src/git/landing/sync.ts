import { join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { capture } from '../checkpoints/capture.ts';
import { addCheckpoint, isMidTurn } from '../checkpoints/checkpoints.ts';
import { changedNames, changedSides, type Range, SUBMODULE } from '../checkpoints/diff.ts';
import {
  type Base,
  isAncestor,
  makeCommit,
  mergeThreeWay,
  noteStart,
  noteTakenOut,
  readBaseFor,
  standInCommit,
} from '../checkpoints/history.ts';
import { refuseToOverwrite } from '../checkpoints/restore.ts';
import { applyPending, draftIndex } from '../checkpoints/staging.ts';
import { type Store, withGitFolder, withScratch, withStoreLock } from '../checkpoints/store.ts';
import { countBehind } from '../checkpoints/survey.ts';
import { noteSync } from '../checkpoints/syncs.ts';
import { unfilteredWarnings } from '../core/filters.ts';
import { type Head, parentsOf, setMerging } from '../core/head.ts';
import { refuseLinks } from '../core/open-repository.ts';
import { type Git, joinFields } from '../core/run.ts';
import { refuseUnderWay } from '../core/under-way.ts';
import type { Worktree } from '../core/worktree.ts';
import { isProtectedFile } from '../protection/paths.ts';
import { checkCarried, listed } from '../transfer/carried.ts';
import { updateSubmodules } from '../worktrees/submodules.ts';
import { findOpenWork, type OpenWork, refuseOtherHead } from './commit.ts';
import { replayCommits } from './replay.ts';

export type SyncOutcome =
  | { outcome: 'synced'; commits: number; warnings: string[] }
  | { outcome: 'up-to-date' }
  | {
      outcome: 'conflict';
      files: string[];
      /** They still have the markers of an earlier attempt. */ marked?: boolean;
    };

interface Sync {
  name: string;
  worktree: Worktree;
  /** Whether a conflict is written to the files. Otherwise it changes nothing. */
  withMarkers: boolean;
  /** Whether a sandbox has the worktree now. */
  isMounted?: boolean;
}

/**
 * Merges the base into a session's worktree. What was not committed stays so. After a conflict the merge stays open,
 * and the next commit concludes it. An agent that cannot write `.git` has no other way to see the base.
 */
export async function bringInBase(store: Store, sync: Sync, env: Env): Promise<SyncOutcome> {
  const { name, worktree, withMarkers } = sync;
  const { repository, normal, writer } = store;
  await refuseUnderWay(repository, { exceptMerge: true });
  return withStoreLock(store, async (assertHeld) => {
    const work = await findOpenWork(store);
    const { head } = work;
    refuseOtherHead(name, worktree, head);
    if (work.unresolved.length > 0) return { outcome: 'conflict', files: work.unresolved, marked: true };
    const base = head.commit && (await readBaseFor(store, head.commit, writer));
    if (!head.commit || !base) throw baseIsGone(worktree);
    const commits = await countBehind(store, base, head);
    if (commits === 0 && (!base.carried || head.merging)) return { outcome: 'up-to-date' };
    if (head.merging && !(await isAncestor(writer, head.merging, base.history))) await refuseUnderWay(repository);
    const ours = await standInCommit(normal, work.tree, parentsOf(head));
    const carried = await checkCarried(store, sync, { base, work: ours }, env);
    const merged = await mergeThreeWay(normal, ours, base.history);
    const conflict: SyncOutcome | undefined =
      merged.conflicts.length > 0 ? { outcome: 'conflict', files: merged.conflicts } : undefined;
    if (conflict && !withMarkers) return conflict;

    refuseLinks(repository, worktree.branch);
    const files = { from: work.tree, to: conflict ? await markedTree(store, worktree, ours, base) : merged.tree };
    const committed = await mergeThreeWay(writer, head.commit, base.history);
    const staysOpen = conflict || committed.conflicts.length > 0;
    const next = staysOpen ? undefined : await nextCommit(store, worktree, { ...head, ...committed }, base);
    await addCheckpoint(store, isMidTurn(store) ? 'turn' : 'edits', await capture(store));
    await refuseToOverwrite(store, await changedNames(store, files, '--diff-filter=A'));
    await noteSync(store, ours, base);
    assertHeld();
    // The files come first. If sandmux is killed after them, another sync finds the base's changes on both sides.
    await writeFiles(store, work, files.to);
    await moveIndex(store, { ...head, commit: head.commit }, committed.tree, base);
    if (next) await repository.git.text(['update-ref', '-m', 'sandmux: sync', 'HEAD', next.commit, head.commit]);
    setMerging(repository, next ? undefined : base.tip);
    if (next && !next.keepsLostStart) await noteStart(store);
    else noteTakenOut(store, base);
    const warnings = [...carried.warnings, ...(await finishFiles(store, sync, files, env))];
    if (carried.open.length > 0) {
      warnings.push(`${name} no longer has your uncommitted changes to ${listed(carried.open)}. Your checkout does.`);
    }
    await addCheckpoint(store, 'edits', await capture(store));
    return conflict ?? { outcome: 'synced', commits, warnings };
  });
}

export function baseIsGone({ base, branch }: Worktree): SandmuxError {
  return new SandmuxError(`the base branch ${base} is gone`, `Make it again, or merge ${branch} with git.`);
}

/** git labels the markers with the names that it was given, so the two sides get their branches' names for a moment. */
function markedTree(store: Store, { branch, base: baseName }: Worktree, ours: string, base: Base): Promise<string> {
  return withGitFolder(store, async (gitDir) => {
    const git = store.normal.with({ env: { GIT_DIR: gitDir } });
    const refs = `update refs/heads/${branch} ${ours}\nupdate refs/heads/${baseName} ${base.history}\n`;
    await git.text(['update-ref', '--stdin'], refs);
    return (await mergeThreeWay(git, branch, baseName)).tree;
  });
}

/**
 * Where the branch moves to, so that it has this tree. Its commits stay as they are, since they may have been pushed,
 * unless the base itself was rewritten. A merge that is open stays so, since its resolution is not committed.
 */
async function nextCommit(
  store: Store,
  { branch, base: baseName }: Worktree,
  { commit = '', merging, tree }: Head & { tree: string },
  base: Base,
): Promise<{ commit: string; keepsLostStart?: boolean } | undefined> {
  const { writer } = store;
  if (await isAncestor(writer, commit, base.history)) return { commit: base.tip };
  if (merging) return undefined;
  const replayed = (base.lostStart ?? base.carried) && (await replayCommits(store, commit, base));
  if (replayed && tree === (await writer.text(['rev-parse', `${replayed}^{tree}`]))) return { commit: replayed };
  // A merge would keep what the user has never committed on the branch, which could then not be pushed.
  if (base.carried) return { commit: await makeCommit(store, tree, [base.tip], `Work on ${branch}\n`) };
  const message = `Merge branch '${baseName}' into ${branch}\n`;
  return {
    commit: await makeCommit(store, tree, [commit, base.tip], message),
    keepsLostStart: Boolean(base.lostStart),
  };
}

/** Through a copy of the index that has all the work, so that git refuses a file that has been edited meanwhile. */
export function writeFiles(store: Store, work: OpenWork, tree: string): Promise<void> {
  return withScratch(store, async (scratch) => {
    const index = join(scratch, 'index');
    if ((await applyPending(await draftIndex(store, 'normal', index), work)) !== work.tree) {
      throw new SandmuxError('the files changed while the base was being merged', 'Nothing was changed. Try again.');
    }
    const git = store.repository.git.with({
      env: { GIT_INDEX_FILE: index, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(store.dir, 'objects')) },
      config: [['core.splitIndex', 'false']],
    });
    await refreshIndex(git);
    await git.text(['read-tree', '-m', '-u', work.tree, tree]);
  });
}

/** What is staged stays so, except in the files that the base has changed. */
async function moveIndex(store: Store, head: Head & { commit: string }, tree: string, base: Base): Promise<void> {
  const { git } = store.repository;
  const ranges = [{ from: head.commit, to: tree }, ...(head.merging ? [{ from: head.merging, to: base.tip }] : [])];
  const names = (await Promise.all(ranges.map((range) => changedNames(store, range)))).flat();
  if (names.length === 0) return;
  await git.text(['reset', '-q', tree, '--pathspec-from-file=-', '--pathspec-file-nul'], joinFields(names));
  await refreshIndex(git);
}

export async function refreshIndex(git: Git): Promise<void> {
  await git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { accept: [0, 1] });
}

/** Does what git leaves undone in a checkout. Returns warnings. */
async function finishFiles(
  store: Store,
  { name, worktree, isMounted }: Sync,
  files: Range,
  env: Env,
): Promise<string[]> {
  const changed = await changedSides(store, files);
  const hasSubmodules = [...changed.values()].some(({ after }) => after.mode === SUBMODULE);
  const exposed = [...changed.keys()].filter(
    (path) => isMounted && [path, relative(store.scope, path)].some(isProtectedFile),
  );
  return [
    ...exposed.map((path) => `${path} has changed, so the sandbox can write it until \`sandmux restart ${name}\`.`),
    ...(await unfilteredWarnings(store.repository, [...changed.keys()])),
    ...(hasSubmodules ? await updateSubmodules(worktree, store.normal, files, env) : []),
  ];
}
