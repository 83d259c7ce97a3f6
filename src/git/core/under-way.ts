import { dirname, join, resolve } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { subfolders } from './git-folders.ts';
import type { Repository } from './project.ts';
import { entryAt, readSmallFile } from './small-file.ts';

/** A git command that has stopped half way, and waits to be continued or called off. */
type Operation = 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'bisect' | 'merge';

/** An editor's `git status` holds the index for a moment, which is no reason to refuse. */
const INDEX_PATIENCE_MS = 2000;

export function operationIn(gitDir: string): Operation | undefined {
  const has = (name: string): boolean => entryAt(join(gitDir, name)) !== undefined;
  // Between two commits of a series, the list of those to come is the only trace.
  const next = /^\w+/.exec(readSmallFile(join(gitDir, 'sequencer/todo')) ?? '')?.[0];
  if (has('rebase-apply/applying')) return 'am';
  if (has('rebase-merge') || has('rebase-apply')) return 'rebase';
  if (has('REVERT_HEAD') || next === 'revert') return 'revert';
  if (has('CHERRY_PICK_HEAD') || next) return 'cherry-pick';
  if (has('BISECT_LOG')) return 'bisect';
  return has('MERGE_HEAD') ? 'merge' : undefined;
}

/**
 * Refuses to change a checkout that git is in the middle of something in. `exceptMerge` is for a caller that can deal
 * with a merge of one commit, though not with one of several, nor with one that holds changes in an automatic stash.
 */
export async function refuseUnderWay({ checkout, gitDir }: Repository, { exceptMerge = false } = {}): Promise<void> {
  const operation = operationIn(gitDir);
  if (operation && !(operation === 'merge' && exceptMerge && isPlainMerge(gitDir))) throw underWay(operation, checkout);
  const lock = join(gitDir, 'index.lock');
  if (await poll(() => !entryAt(lock), INDEX_PATIENCE_MS)) return;
  throw new SandmuxError(
    `another git is at work in ${checkout}`,
    `Let it finish, then try again. If none is running, one has crashed: remove ${lock}.`,
  );
}

/** A rebase or a bisect detaches HEAD, so git lists its branch as free. Yet a rebase will overwrite that branch. */
export function operationOn(repository: Repository, branch: string): SandmuxError | undefined {
  const { commonDir } = repository;
  for (const gitDir of [commonDir, ...subfolders(join(commonDir, 'worktrees'))]) {
    const names = (file: string, name: string): boolean =>
      (readSmallFile(join(gitDir, file)) ?? '').split('\n').includes(name);
    const rebases = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name'];
    if (rebases.some((file) => names(file, `refs/heads/${branch}`))) {
      return underWay('rebase', checkoutAt(gitDir), branch);
    }
    if (names('BISECT_START', branch)) return underWay('bisect', checkoutAt(gitDir), branch);
  }
  return undefined;
}

export function refuseOperationOn(repository: Repository, branch: string): void {
  const refusal = operationOn(repository, branch);
  if (refusal) throw refusal;
}

export function describeOperation(operation: Operation): string {
  return operation === 'am' ? 'a `git am`' : `a ${operation}`;
}

function underWay(operation: Operation, checkout: string, branch?: string): SandmuxError {
  const ending =
    operation === 'bisect'
      ? 'End it there with `git bisect reset`'
      : `Finish it there with \`git ${operation} --continue\`, or call it off with \`git ${operation} --abort\``;
  return new SandmuxError(
    `${describeOperation(operation)}${branch ? ` of ${branch}` : ''} is under way in ${checkout}`,
    `${ending}, then try again.`,
  );
}

function isPlainMerge(gitDir: string): boolean {
  const heads = readSmallFile(join(gitDir, 'MERGE_HEAD')) ?? '';
  return !heads.trim().includes('\n') && !entryAt(join(gitDir, 'MERGE_AUTOSTASH'));
}

function checkoutAt(gitDir: string): string {
  return dirname(resolve(gitDir, readSmallFile(join(gitDir, 'gitdir'))?.trim() ?? '.'));
}
