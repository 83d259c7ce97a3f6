// A session at a site has a worktree on the laptop too, its mirror, which is made when a command first needs its files.
// Commands work on the mirror as on any worktree. Before one, the site's work is fetched, and after it the site is told.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { printable } from '../../base/text.ts';
import { setMidTurn } from '../../git/checkpoints/checkpoints.ts';
import type { Range } from '../../git/checkpoints/diff.ts';
import { isAncestor, readHistory } from '../../git/checkpoints/history.ts';
import { checkNote, type CheckResult, pullRequestNote } from '../../git/checkpoints/standing.ts';
import { openStore, type Store, storeDir, withScratch, withStoreLock } from '../../git/checkpoints/store.ts';
import { branchTip } from '../../git/core/head.ts';
import { refuseLinks } from '../../git/core/open-repository.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import { findOpenWork, type OpenWork, refuseOtherHead } from '../../git/landing/commit.ts';
import { submodulesToSend } from '../../git/transfer/extras.ts';
import { admitPack, packHistory, receiveUntrusted, sendFile } from '../../git/transfer/packs.ts';
import { refsBelow, setRefs } from '../../git/transfer/site-repository.ts';
import { applyState, cleanState, isSameState, joinStates, seal, sharedRef } from '../../git/transfer/state.ts';
import { stateOf, unseal, type WorkState } from '../../git/transfer/state.ts';
import { fillWorktree, openOrigin, startWorktree } from '../../git/worktrees/make.ts';
import { worktreeRepository, worktreesLock } from '../../git/worktrees/place.ts';
import { updateSubmodules } from '../../git/worktrees/submodules.ts';
import { makeWorkspace } from '../../git/worktrees/worktrees.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { LostContactError, UnreachableError } from '../../sites/errors.ts';
import type { Signature } from '../../sites/operation.ts';
import { changeState } from '../../sites/state.ts';
import { type BranchSession, withBranch } from '../review/merge.ts';
import { repositoryOf, settingsOf, whyNoRepository } from '../review/open.ts';
import { type News, readCheck, readTurn, readWork, takeNews } from './exchange-at-site.ts';
import { placeNote } from './place-note.ts';
import { sendExtra } from './send-extra.ts';

/** Brings the mirror and the site's worktree to the same state, and opens the mirror. */
export function fetchWork(found: Session, env: Env): Promise<Store> {
  const session = withBranch(found);
  return withExchangeLock(session, env, async () => {
    const origin = await openOriginStore(session, env);
    const { sealed, isMidTurn } = await fetchState(session, env, origin);
    const store = await openMirror(session, env, origin);
    setMidTurn(store, isMidTurn);
    await withStoreLock(store, async () => follow(session, env, store, await unseal(store.writer, sealed)));
    await setRefs(store.repository.git, [[sharedRef(session.id), sealed]]);
    await tell(session, env, store);
    return store;
  });
}

/** Gives the site what has changed here: the mirror, the base, and the results that its figures depend on. */
export function tellSite(found: Session, env: Env): Promise<void> {
  const session = withBranch(found);
  return withExchangeLock(session, env, async () => {
    const pr = pullRequestNote.read(storeDir(env, session.id))?.status;
    // The address that the dashboard shows must not be the site's word.
    if (pr) await changeState(env, session.id, () => ({ pr }));
    const mirror = hasMirror(session) && repositoryOf(session);
    const store = mirror ? await openStore(session, mirror, env) : await openOriginStore(session, env);
    await tell(session, env, store, true);
  });
}

/** The files from before and after the last turn. They go into the store, and not the user's repository. */
export async function fetchTurn(session: Session, env: Env, store: Store): Promise<Range> {
  const into = { git: store.exact, objects: join(store.dir, 'objects') };
  return fetchObjects(withBranch(session), env, store, readTurn, { ...into, wanted: ({ from, to }) => [from, to] });
}

export function fetchCheck(session: Session, env: Env): Promise<CheckResult | undefined> {
  return callSite(env, session, readCheck, null);
}

/** Puts the site's state into the user's repository, and moves no branch. */
function fetchState(session: BranchSession, env: Env, store: Store): Promise<{ sealed: string; isMidTurn: boolean }> {
  refuseLinks(store.repository, session.worktree.branch);
  const into = { git: store.writer, objects: join(store.repository.commonDir, 'objects') };
  return fetchObjects(session, env, store, readWork, { ...into, wanted: ({ sealed }) => [sealed] });
}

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

export function isOutOfReach(error: unknown): error is SandmuxError {
  return error instanceof UnreachableError || error instanceof LostContactError;
}

function withExchangeLock<T>({ id }: Session, env: Env, work: () => Promise<T>): Promise<T> {
  return withLock(`${storeDir(env, id)}.exchange`, work);
}

async function fetchObjects<Result>(
  session: BranchSession,
  env: Env,
  store: Store,
  operation: Signature<string[], Result>,
  { git, objects, wanted }: { git: Store['writer']; objects: string; wanted(result: Result): string[] },
): Promise<Result> {
  const { base, branch } = session.worktree;
  const tips = await refsBelow(store.repository.git, `refs/heads/${base}`, `refs/heads/${branch}`);
  const known = [await readShared(session, store), ...tips.values()];
  return withScratch(store, async (scratch) => {
    let file = '';
    const result = await callSite(env, session, operation, known, {
      stream: async (stream) => (file = await receiveUntrusted(stream, scratch)),
    }).catch((error: unknown) => {
      if (!(error instanceof LostContactError)) throw error;
      const cause = `contact with ${session.site} was lost while the work of ${session.name} was being fetched`;
      throw new UnreachableError(cause, 'Nothing was changed, and the work is still there. Try again.');
    });
    await admitPack(git, objects, { file, scratch, wanted: wanted(result), known }).catch((error: unknown) => {
      if (!(error instanceof SandmuxError)) throw error;
      throw new SandmuxError(
        `the work of ${session.name} fails git's checks, and none of it was taken`,
        `${printable(error.cure ?? '')}\nLook at it with \`sandmux shell ${session.name} git log --stat\`.`,
      );
    });
    return result;
  });
}

async function openMirror(session: BranchSession, env: Env, store: Store): Promise<Store> {
  const { id, worktree } = session;
  const { path, branch } = worktree;
  const { repository: origin } = store;
  const { exists } = worktreeRepository(path, origin.commonDir);
  if (!exists || isUnfinished(path)) {
    // A new mirror has nothing open, which must not pass for the user's having taken the open work back.
    const { commit } = await unseal(store.writer, await readShared(session, store));
    await setRefs(origin.git, [[sharedRef(id), await seal(store.writer, await cleanState(origin.git, commit))]]);
    const start = (await branchTip(origin, branch)) ? [branch] : ['--no-track', '-b', branch, commit];
    if (!exists) await withLock(worktreesLock(env), () => startWorktree(worktree, origin, start, env));
    await fillWorktree(worktree, origin, { copy: settingsOf(session, env).copy_files }, env);
    makeWorkspace(worktree);
  }
  return openStore(session, worktreeRepository(path, origin.commonDir), env);
}

/** Brings what the site has changed into the mirror, and keeps what has been done here. */
async function follow(session: BranchSession, env: Env, store: Store, theirs: WorkState): Promise<void> {
  const { name, site, worktree } = session;
  const shared = await unseal(store.writer, await readShared(session, store));
  const work = await readMirror(session, store, shared);
  const ours = stateOf(work);
  const { state, conflicts } = await joinStates(store.writer, shared, ours, theirs);
  if (conflicts.length > 0) {
    throw new SandmuxError(
      `${printable(conflicts.join(', '))} has been changed both at ${site} and in ${worktree.path}`,
      `Neither was touched. Take back the change in that folder, or have ${name} make the same one, and try again.`,
    );
  }
  if (isSameState(state, ours)) return;
  if (state.commit !== ours.commit) await refuseToDropOwn(session, store, state.commit);
  await applyState(store, work, state, { stages: true });
  await updateSubmodules(worktree, store.normal, { from: ours.tree, to: state.tree }, env);
  makeWorkspace(worktree);
}

async function readMirror(session: BranchSession, store: Store, shared: WorkState): Promise<OpenWork> {
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store, 'writer');
  refuseOtherHead(session.name, session.worktree, work.head);
  const note = placeNote.read(store.dir);
  if (note && work.head.commit !== shared.commit) placeNote.write(store.dir, { ...note, own: work.head.commit });
  return work;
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

async function tell(session: BranchSession, env: Env, store: Store, always = false): Promise<void> {
  const { id, name, site, worktree } = session;
  const { writer, repository, dir } = store;
  const shared = await readShared(session, store);
  const before = await unseal(writer, shared);
  const isMirror = repository.checkout === worktree.path;
  const now = isMirror ? stateOf(await withStoreLock(store, () => readMirror(session, store, before))) : before;
  const sealed = isSameState(now, before) ? shared : await seal(writer, now);
  const baseTip = await branchTip(repository, worktree.base);
  const facts = {
    baseTip,
    history: readHistory(store),
    check: checkNote.read(dir),
    pullRequest: pullRequestNote.read(dir),
  };
  const told = createHash('sha256')
    .update(JSON.stringify([sealed, facts]))
    .digest('hex');
  const note = placeNote.read(dir);
  if (!note || (told === note.told && sealed === shared && !always)) return;
  const news: News = { shared, sealed, ...facts };
  try {
    const submodules =
      now.tree === before.tree ? [] : await submodulesToSend(await openOrigin(worktree, env), sealed, env);
    for (const extra of submodules) await sendExtra(env, { site, id, project: note.project }, store, extra);
    await withScratch(store, async (scratch) => {
      const known = [shared, ...(note.baseTip ? [note.baseTip] : [])];
      const file = await packHistory(writer, scratch, [sealed, ...(baseTip ? [baseTip] : [])], known);
      await callSite(env, session, takeNews, news, { stream: (stream) => sendFile(file, stream) });
    });
  } catch (error) {
    // Only figures are then out of date.
    if (sealed === shared && isOutOfReach(error)) return;
    if (sealed === shared || !(error instanceof SandmuxError)) throw error;
    throw new SandmuxError(
      `the change is in ${worktree.path}, and may not have reached ${name}: ${error.message}`,
      [error.cure, `Nothing is lost. \`sandmux diff ${name}\` passes it on.`].filter(Boolean).join('\n'),
    );
  }
  await setRefs(repository.git, [[sharedRef(id), sealed]]);
  placeNote.write(dir, { ...note, told, baseTip });
}
