import { regex, string } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { changedNames } from '../checkpoints/diff.ts';
import { isAncestor, mergeThreeWay, standInCommit } from '../checkpoints/history.ts';
import type { Store } from '../checkpoints/store.ts';
import { parentsOf, setMerging } from '../core/head.ts';
import { refuseLinks } from '../core/open-repository.ts';
import { type Git, joinFields } from '../core/run.ts';
import type { OpenWork } from '../landing/commit.ts';
import { refreshIndex, writeFiles } from '../landing/sync.ts';

/** All of a worktree that travels between a site and the laptop. */
export interface WorkState {
  commit: string;
  /** The files, committed or not. */
  tree: string;
  /** The commit that is being merged in. */
  merging?: string;
}

export const objectId = string().check(regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/));

const SAME_TIME = { GIT_AUTHOR_DATE: '@1 +0000', GIT_COMMITTER_DATE: '@1 +0000' };

/** At both ends, it holds the last state that the other end is known to have had. */
export function sharedRef(id: string): string {
  return `refs/sandmux/sessions/${id}`;
}

export function stateOf({ head, tree }: OpenWork): WorkState {
  if (head.commit) return { commit: head.commit, tree, merging: head.merging };
  throw new SandmuxError(`the branch ${head.branch} has no commit`, 'Put it back with `git branch`, and try again.');
}

/** A state travels as one commit, which is the same wherever it is made. */
export function seal(git: Git, state: WorkState): Promise<string> {
  return standInCommit(git.with({ env: SAME_TIME }), state.tree, parentsOf(state));
}

export async function unseal(git: Git, sealed: string): Promise<WorkState> {
  const ids = await git.text(['rev-parse', `${sealed}^{commit}^{tree}`, `${sealed}^@`]);
  const [tree = '', commit, merging] = ids.split('\n');
  if (!commit) throw new SandmuxError(`${sealed} is not the state of a session`);
  return { commit, tree, merging };
}

/** A commit with nothing open. */
export async function cleanState(git: Git, commit: string): Promise<WorkState> {
  return { commit, tree: await git.text(['rev-parse', `${commit}^{tree}`]) };
}

export function isSameState(one: WorkState, other: WorkState): boolean {
  return one.commit === other.commit && one.tree === other.tree && one.merging === other.merging;
}

/**
 * Joins what two ends have done since a state that both had. Where both have made commits it takes `theirs`, and says
 * so. `conflicts` has the files in which both have changed the same lines.
 */
export async function joinStates(
  git: Git,
  shared: WorkState,
  ours: WorkState,
  theirs: WorkState,
): Promise<{ state: WorkState; hasDiverged: boolean; conflicts: string[] }> {
  const hasMoved = ({ commit, merging }: WorkState): boolean => commit !== shared.commit || merging !== shared.merging;
  const areBothNew = ours.commit !== shared.commit && theirs.commit !== shared.commit && ours.commit !== theirs.commit;
  const isAhead = areBothNew ? await isAncestor(git, theirs.commit, ours.commit) : theirs.commit === shared.commit;
  const { commit, merging } = hasMoved(ours) && (isAhead || !hasMoved(theirs)) ? ours : theirs;
  const hasDiverged = areBothNew && !isAhead && !(await isAncestor(git, ours.commit, theirs.commit));
  const { tree, conflicts } = await joinTrees(git, shared.tree, ours.tree, theirs.tree);
  return { state: { commit, merging, tree }, hasDiverged, conflicts };
}

/** Brings a worktree to a state. With `stages`, the index gets all the files, so that no ignore rule hides one. */
export async function applyState(store: Store, work: OpenWork, to: WorkState, { stages = false } = {}): Promise<void> {
  const { repository } = store;
  const { git } = repository;
  const from = stateOf(work);
  refuseLinks(repository, work.head.branch ?? 'HEAD');
  if (from.tree !== to.tree) await writeFiles(store, work, to.tree);
  if (stages || to.merging) await git.text(['read-tree', '--reset', to.tree]);
  else {
    const names = await changedNames(store, { from: from.commit, to: to.commit });
    const reset = ['reset', '-q', to.commit, '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (names.length > 0) await git.text(reset, joinFields(names));
  }
  await refreshIndex(git);
  if (from.commit !== to.commit)
    await git.text(['update-ref', '-m', 'sandmux: follow', 'HEAD', to.commit, from.commit]);
  if (from.merging !== to.merging) setMerging(repository, to.merging);
}

async function joinTrees(
  git: Git,
  shared: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  if (ours === shared || ours === theirs) return { tree: theirs, conflicts: [] };
  if (theirs === shared) return { tree: ours, conflicts: [] };
  const start = await standInCommit(git, shared, []);
  return mergeThreeWay(git, await standInCommit(git, ours, [start]), await standInCommit(git, theirs, [start]));
}
