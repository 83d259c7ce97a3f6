// A session at a site has a worktree on the laptop too, its mirror, which is made when a command first needs its files.
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { printable } from '../../base/text.ts';
import { isAncestor } from '../../git/checkpoints/history.ts';
import { openStore, type Store } from '../../git/checkpoints/store.ts';
import { branchTip, checkoutOf } from '../../git/core/head.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import { findOpenWork, type OpenWork, refuseOtherHead } from '../../git/landing/commit.ts';
import { storeLfsFiles } from '../../git/transfer/lfs.ts';
import { refsBelow, setRefs } from '../../git/transfer/site-repository.ts';
import { applyState, cleanState, isSameState, joinStates, seal, sharedRef } from '../../git/transfer/state.ts';
import { stateOf, unseal, type WorkState } from '../../git/transfer/state.ts';
import { fillWorktree, openOrigin, startWorktree } from '../../git/worktrees/make.ts';
import { worktreeRepository, worktreesLock } from '../../git/worktrees/place.ts';
import { updateSubmodules } from '../../git/worktrees/submodules.ts';
import { makeWorkspace } from '../../git/worktrees/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { type BranchSession } from '../review/merge.ts';
import { repositoryOf, settingsOf, whyNoRepository } from '../review/open.ts';
import { placeNote } from './place-note.ts';

export function hasMirror(session: Session): boolean {
  return repositoryOf(session) !== undefined && !isUnfinished(session.worktree?.path ?? '');
}

/** The session's store, on the user's own checkout. It serves for all that needs no files. */
export async function openOriginStore(session: BranchSession, env: Env): Promise<Store> {
  const { id, worktree } = session;
  const origin = await openOrigin(worktree, env).catch(async (error: unknown) => {
    const found = repositoryOf(session);
    if (found) return found;
    throw error instanceof SandmuxError ? whyNoRepository(session) : error;
  });
  return openStore({ id, worktree, dir: origin.checkout }, origin, env);
}

/** The last state that both ends are known to have had, sealed. */
export async function readShared({ id, name, site }: Session, { repository }: Store): Promise<string> {
  const sealed = await repository.git.ask(['rev-parse', '-q', '--verify', sharedRef(id)]);
  if (sealed) return sealed;
  throw new SandmuxError(
    `${name} has no work at ${site} that this repository knows of`,
    'Let it start. If it has, this repository has lost its refs below refs/sandmux.',
  );
}

export async function openMirror(session: BranchSession, env: Env, store: Store): Promise<Store> {
  const { id, worktree } = session;
  const { path, branch } = worktree;
  const { repository: origin } = store;
  const { exists } = worktreeRepository(path, origin.commonDir);
  if (!exists || isUnfinished(path)) {
    // A new mirror has nothing open, which must not pass for the user's having taken the open work back.
    const { commit } = await unseal(store.writer, await readShared(session, store));
    await setRefs(origin.git, [[sharedRef(id), await seal(store.writer, await cleanState(origin.git, commit))]]);
    const start = (await branchTip(origin, branch)) ? [branch] : ['--no-track', '-b', branch, commit];
    const holder = await checkoutOf(origin, branch);
    if (holder && holder !== path) {
      throw new SandmuxError(
        `the branch ${branch} is checked out in ${holder}, and sandmux changes no checkout of yours`,
        'Switch to another branch there, then try again.',
      );
    }
    // A file that a sparse checkout leaves out would pass for one that the user has deleted.
    const whole = { ...origin, git: origin.git.with({ config: [['core.sparseCheckout', 'false']] }) };
    if (!exists) await withLock(worktreesLock(env), () => startWorktree(worktree, whole, start, env));
    await fillWorktree(worktree, origin, { copy: settingsOf(session, env).copy_files }, env);
    makeWorkspace(worktree);
  }
  return openStore(session, worktreeRepository(path, origin.commonDir), env);
}

/** Brings what the site has changed into the mirror, and keeps what has been done here. */
export async function followSite(session: BranchSession, env: Env, store: Store, theirs: WorkState): Promise<void> {
  const { site, worktree } = session;
  const shared = await unseal(store.writer, await readShared(session, store));
  const work = await readMirror(session, store, shared);
  const ours = stateOf(work);
  const { state, conflicts } = await joinStates(store.writer, shared, ours, theirs);
  if (conflicts.length > 0) {
    throw new SandmuxError(
      `${printable(conflicts.join(', '))} has been changed both at ${site} and in ${worktree.path}`,
      `Neither was touched. Take back the change in that folder, or delete the folder, and try again.`,
    );
  }
  if (isSameState(state, ours)) return;
  if (state.commit !== ours.commit) await refuseToDropOwn(session, store, state.commit);
  await refuseLinkedWorkspace(session, store, state);
  await applyState(store, work, state, { stages: true });
  await updateSubmodules(worktree, store.normal, { from: ours.tree, to: state.tree }, env);
  makeWorkspace(worktree);
}

export async function readMirror(session: BranchSession, store: Store, shared: WorkState): Promise<OpenWork> {
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store, 'writer');
  refuseOtherHead(session.name, session.worktree, work.head);
  await storeLfsFiles(store, work.changed);
  const note = placeNote.read(store.dir);
  if (note && work.head.commit !== shared.commit) placeNote.write(store.dir, { ...note, own: work.head.commit });
  return work;
}

/** A sandbox on this machine mounts the session's subfolder, and would get whatever a link there leads to. */
async function refuseLinkedWorkspace({ name, worktree }: BranchSession, store: Store, state: WorkState): Promise<void> {
  const parts = worktree.subfolder.split('/').filter(Boolean);
  for (const folder of parts.map((_, index) => parts.slice(0, index + 1).join('/'))) {
    for (const tree of [state.tree, state.commit]) {
      if (/^(040000 |$)/.test(await store.writer.text(['ls-tree', tree, '--', folder]))) continue;
      throw new SandmuxError(
        `in the work of ${name}, its folder ${folder} has become a link or a file`,
        `Nothing was changed here. Look at it with \`sandmux shell ${name} git log --stat\`.`,
      );
    }
  }
}

/** An agent may rewrite its own commits. One that was made on this machine has to stay on some branch. */
async function refuseToDropOwn({ name, site, worktree }: BranchSession, store: Store, next: string): Promise<void> {
  const { git } = store.repository;
  const own = placeNote.read(store.dir)?.own;
  if (!own || (await isAncestor(git, own, next)) || !(await isAncestor(git, own, 'HEAD'))) return;
  if ((await refsBelow(git, `--contains=${own}`, 'refs/heads')).size > 1) return;
  const { branch } = worktree;
  throw new SandmuxError(
    `${branch} has commits from this machine that ${name} does not have at ${site}, so it was not moved`,
    `Keep them with \`git branch ${branch}-before ${branch}\`. The next command then takes the site's commits.`,
  );
}
