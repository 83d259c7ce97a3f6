import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { changedNames } from '../checkpoints/diff.ts';
import { type Base, continues, isAncestor, makeCommit, mergeThreeWay, noteSquash } from '../checkpoints/history.ts';
import type { Store } from '../checkpoints/store.ts';
import { unfilteredWarnings } from '../core/filters.ts';
import { branchTip, checkoutOf, readHead } from '../core/head.ts';
import { openRepository, refuseLinks } from '../core/open-repository.ts';
import { findProject } from '../core/project.ts';
import type { OpenRepository } from '../core/run.ts';
import { refuseOperationOn, refuseUnderWay } from '../core/under-way.ts';
import { replayCommits } from './replay.ts';

/** A commit that the base could move to. Until it does, no branch or checkout knows of it. */
export interface Candidate {
  commit: string;
  /** Where the base was. */
  onto: string;
  /** Whether it is a new commit that joins the base and the branch. */
  isMergeCommit?: boolean;
  /** What the user should know once it has landed. */
  warnings?: string[];
}

interface MergeStyle {
  squash: boolean;
  /** Asked only once a commit is to be made, since a hook may have to judge it. */
  message(squash: boolean): Promise<string>;
}

/** Gives the candidate, the files that conflict, or nothing where the base has all the work already. */
export async function prepareMerge(
  store: Store,
  tip: string,
  base: Base,
  { squash, message }: MergeStyle,
): Promise<Candidate | { conflicts: string[] } | undefined> {
  const { writer } = store;
  if (await isAncestor(writer, tip, base.history)) return undefined;
  const mustRebase = Boolean(base.lostStart ?? base.carried);
  if (!squash && !mustRebase && (await continues(writer, base.tip, tip))) return { commit: tip, onto: base.tip };
  const { tree, conflicts } = await mergeThreeWay(writer, base.history, tip);
  if (conflicts.length > 0) return { conflicts };
  if ((squash || base.carried) && tree === (await writer.text(['rev-parse', `${base.tip}^{tree}`]))) return undefined;
  const replayed = !squash && mustRebase && (await replayCommits(store, tip, base));
  const isRebased = replayed && tree === (await writer.text(['rev-parse', `${replayed}^{tree}`]));
  // A merge commit would put what the user has never committed into the base's history.
  const isSquashed = squash || (!isRebased && base.carried !== undefined);
  const commit = isRebased
    ? replayed
    : await makeCommit(store, tree, isSquashed ? [base.tip] : [base.tip, tip], await message(isSquashed));
  if (isSquashed || isRebased) noteSquash(store, { commit, of: tip });
  if (base.carried) {
    const warning = 'The commits could not be put on the base one by one, so they have become one.';
    return { commit, onto: base.tip, warnings: isSquashed && !squash ? [warning] : [] };
  }
  const how =
    squash || isRebased ? 'was rebased onto it' : 'could not be rebased, so the history has that commit again';
  const warnings = base.lostStart && [
    `The base no longer has ${base.lostStart.slice(0, 8)}, where the session started. The session's own work ${how}.`,
  ];
  return { commit, onto: base.tip, isMergeCommit: !squash && !isRebased, warnings: warnings || [] };
}

/** Refuses while git is in the middle of something with the branch. Returns the checkout that has it, if one does. */
export async function openBaseCheckout(
  repository: OpenRepository,
  branch: string,
  env: Env,
): Promise<OpenRepository | undefined> {
  refuseOperationOn(repository, branch);
  const holder = await openHolder(repository, branch, env);
  if (holder) await refuseUnderWay(holder);
  return holder;
}

/**
 * Moves the base to the candidate, and the files of a checkout that has the base with it, in one git process that
 * outlives sandmux. Returns warnings, or `undefined` if the base has moved on meanwhile.
 */
export async function land(
  store: Store,
  branch: string,
  { commit, onto }: Candidate,
  env: Env,
): Promise<string[] | undefined> {
  const { repository } = store;
  const holder = await openBaseCheckout(repository, branch, env);
  if ((await branchTip(repository, branch)) !== onto) return undefined;
  refuseLinks(holder ?? repository, branch);
  if (!holder) {
    await repository.git.text(['update-ref', '-m', 'sandmux: merge', `refs/heads/${branch}`, commit, onto]);
    return [];
  }
  const options = ['-q', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const { code, stderr } = await holder.git.run(['merge', ...options, commit], { accept: [0, 1, 2, 128] });
  if (code !== 0) {
    if ((await branchTip(repository, branch)) !== onto) return undefined;
    throw new SandmuxError(
      `${branch} was not moved, because its checkout ${holder.checkout} is in the way`,
      stderr.trim(),
    );
  }
  const written = await changedNames(store, { from: onto, to: commit }, '--diff-filter=d');
  return unfilteredWarnings(holder, written);
}

async function openHolder(repository: OpenRepository, branch: string, env: Env): Promise<OpenRepository | undefined> {
  const listed = await checkoutOf(repository, branch);
  if (!listed) return undefined;
  const path = realPath(listed);
  // For a submodule git lists its git folder in place of its checkout.
  const found = findProject(path === repository.commonDir ? findProject(repository.checkout).root : path).repository;
  if (found?.commonDir === repository.commonDir) {
    const holder = await openRepository(found, env);
    if ((await readHead(holder)).branch === branch) return holder;
  }
  throw new SandmuxError(
    `${branch} is checked out in ${listed}, which is missing or is no longer part of this repository`,
    'Run `git worktree repair` or `git worktree prune`, then try again.',
  );
}
