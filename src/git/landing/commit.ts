import { SandmuxError } from '../../base/errors.ts';
import { isAncestor, makeCommit, unresolvedIn } from '../checkpoints/history.ts';
import { stageAll, type Staged } from '../checkpoints/staging.ts';
import type { Store } from '../checkpoints/store.ts';
import { type Head, parentsOf, readHead, setMerging } from '../core/head.ts';
import { refuseLinks } from '../core/open-repository.ts';
import { refuseUnderWay } from '../core/under-way.ts';
import type { Worktree } from '../core/worktree.ts';

/** What is open in a workspace. */
export interface OpenWork extends Staged {
  head: Head;
  /** Whether a commit would hold anything. */
  isEmpty: boolean;
  /** Files that still have the markers of a merge. */
  unresolved: string[];
}

export interface CommitDraft {
  tree: string;
  message: string | Buffer;
}

export async function findOpenWork(store: Store, view: 'normal' | 'writer' = 'normal'): Promise<OpenWork> {
  const [head, staged] = await Promise.all([readHead(store.repository), stageAll(store, view)]);
  const committed = await store.normal.text(head.commit ? ['rev-parse', `${head.commit}^{tree}`] : ['mktree'], '');
  const unresolved = await unresolvedIn(store, staged.tree, head);
  return { ...staged, head, isEmpty: staged.tree === committed && !head.merging, unresolved };
}

/** Commits a tree whose objects are in the user's repository. It fails if HEAD has moved meanwhile. */
export async function recordCommit(store: Store, head: Head, { tree, message }: CommitDraft): Promise<string> {
  const { repository } = store;
  refuseLinks(repository, head.branch ?? 'HEAD');
  const commit = await makeCommit(store, tree, await parentsFor(store, head), message);
  await refuseUnderWay(repository, { exceptMerge: true });
  const now = await readHead(repository);
  if (now.commit !== head.commit || now.branch !== head.branch || now.merging !== head.merging) {
    throw new SandmuxError(`HEAD moved in ${repository.checkout} during the commit`, 'Nothing was lost. Try again.');
  }
  // In this order a crash leaves the work staged, and never a commit whose reversal is staged.
  await repository.git.text(['reset', '-q', commit, '--', store.scope]);
  const subject = message.toString().split('\n')[0];
  await repository.git.text(['update-ref', '-m', `commit: ${subject}`, 'HEAD', commit, head.commit ?? '']);
  if (head.merging) setMerging(repository, undefined);
  return commit;
}

/** A branch that has no commit of its own concludes a merge with an ordinary commit, on top of what it merged. */
export async function parentsFor({ writer }: Store, head: Head): Promise<string[]> {
  const { commit, merging } = head;
  return commit && merging && (await isAncestor(writer, commit, merging)) ? [merging] : parentsOf(head);
}

/** What another branch or a detached HEAD holds may be more than the session's work, or less. */
export function refuseOtherHead(name: string, { branch, path }: Worktree, head: Head): void {
  if (head.branch === branch) return;
  throw new SandmuxError(
    `${name} is on ${head.branch ?? 'a detached HEAD'}, and not on its own branch ${branch}`,
    `In ${path}, go back with \`git switch ${branch}\`, or move the branch here with \`git switch -C ${branch}\`.`,
  );
}
