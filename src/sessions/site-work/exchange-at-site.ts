// The site's side of exchange.ts.
import { basename, dirname, join } from 'node:path';
import { boolean, enum as oneOf, number, object, optional, string, void as nothing } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { capture } from '../../git/checkpoints/capture.ts';
import { addCheckpoint, isMidTurn } from '../../git/checkpoints/checkpoints.ts';
import { changedNames } from '../../git/checkpoints/diff.ts';
import { type HistoryNotes, isAncestor, readBaseFor, writeHistory } from '../../git/checkpoints/history.ts';
import { refuseToOverwrite } from '../../git/checkpoints/restore.ts';
import { checkNote, pullRequestNote } from '../../git/checkpoints/standing.ts';
import { type Store, storeNote, withScratch, withStoreLock } from '../../git/checkpoints/store.ts';
import { noteSync } from '../../git/checkpoints/syncs.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { isUnfinished } from '../../git/core/worktree-note.ts';
import { findOpenWork, type OpenWork } from '../../git/landing/commit.ts';
import { storeLfsFiles } from '../../git/transfer/lfs.ts';
import { keepPack, packHistory, sendFile } from '../../git/transfer/packs.ts';
import { followBranch, setRefs } from '../../git/transfer/site-repository.ts';
import { applyState, cleanState, isSameState, joinStates, objectId, seal } from '../../git/transfer/state.ts';
import { sharedRef, stateOf, unseal } from '../../git/transfer/state.ts';
import { updateSubmodules } from '../../git/worktrees/submodules.ts';
import { type AtSite, operation, sessionAt } from '../../sites/operation.ts';
import { text } from '../../sites/snapshot.ts';
import { rangeOf } from '../review/changes.ts';
import { lastCheck } from '../review/check.ts';
import { refuseUnfilled } from '../review/commit.ts';
import { type BranchSession, withBranch } from '../review/merge.ts';
import { openSessionStore, refresh, settle } from '../review/open.ts';
import { withProjectLock, withReceived } from './receive.ts';

/** What the laptop knows of a session's work, and the site needs for its files and its figures. */
export interface News {
  /** Sealed states: one that the site has had, and what the laptop has made of it. */
  shared: string;
  sealed: string;
  baseTip?: string;
  history: HistoryNotes;
  check: ReturnType<typeof checkNote.read>;
  pullRequest: ReturnType<typeof pullRequestNote.read>;
}

/** The time of the last check that came from the laptop. One of `--until-check` may have followed it. */
const toldCheckNote = storeNote('told-check', () => string());

/** Sends the state of the session's worktree, but for what the `known` commits have. */
export const readWork = operation(
  'read-work',
  object({ sealed: objectId, isMidTurn: boolean() }),
  async (known: string[], at) => {
    const { session, store } = await openAtSite(at);
    await settle(session);
    const state = isUnfinished(session.worktree.path)
      ? await cleanState(store.writer, await store.repository.git.text(['rev-parse', 'HEAD']))
      : stateOf(await withStoreLock(store, () => findWorkOnBranch(session, store)));
    const sealed = await seal(store.writer, state);
    await withScratch(store, async (scratch) =>
      sendFile(await packHistory(store.writer, scratch, [sealed], known), at.stream),
    );
    return { sealed, isMidTurn: isMidTurn(store) };
  },
);

/** Sends the files from before and after the last turn. */
export const readTurn = operation(
  'read-turn',
  object({ from: objectId, to: objectId }),
  async (known: string[], at) => {
    const { session, store } = await openAtSite(at);
    const { from, to } = await rangeOf(session, store, 'turn', at.env);
    await withScratch(store, async (scratch) =>
      sendFile(await packHistory(store.exact, scratch, [from, to], known), at.stream),
    );
    return { from, to };
  },
);

export const takeNews = operation('take-news', nothing(), async (news: News, at) => {
  const { env, id } = at;
  const { session, store } = await openAtSite(at);
  const { repository, dir } = store;
  const { git, commonDir } = repository;
  const project = dirname(session.worktree.origin);
  await withReceived({ project }, at, (file, scratch) => keepPack(git, join(commonDir, 'objects'), file, scratch));
  const { baseTip, check, pullRequest } = news;
  await withProjectLock(env, basename(project), async () => {
    if (baseTip) await followBranch(repository, session.worktree.base, baseTip);
    await setRefs(git, [[sharedRef(id), news.sealed]]);
  });
  if (news.shared !== news.sealed) await withStoreLock(store, () => follow(session, store, news, at));
  writeHistory(store, news.history);
  if (pullRequest) pullRequestNote.write(dir, pullRequest);
  if (check && check.result.at !== toldCheckNote.read(dir)) {
    checkNote.write(dir, check);
    toldCheckNote.write(dir, check.result.at);
  }
  if (!isUnfinished(session.worktree.path)) await refresh(session, env);
});

export const readCheck = operation(
  'read-check',
  optional(object({ outcome: oneOf(['passed', 'failed']), command: text, exitCode: number(), output: text, at: text })),
  (_: null, at) => lastCheck(sessionAt(at), at.env),
);

/** Brings what the laptop has changed into the worktree, and keeps what the agent has done meanwhile. */
async function follow(session: BranchSession, store: Store, news: News, { env }: AtSite): Promise<void> {
  const { writer } = store;
  refuseUnfilled(session);
  const work = await findWorkOnBranch(session, store);
  const ours = stateOf(work);
  const [shared, theirs] = await Promise.all([unseal(writer, news.shared), unseal(writer, news.sealed)]);
  const { state, hasDiverged, conflicts } = await joinStates(writer, shared, ours, theirs);
  if (hasDiverged || conflicts.length > 0) {
    throw new SandmuxError(`${session.name} has changed the same things meanwhile`);
  }
  if (isSameState(state, ours)) return;
  const files = { from: ours.tree, to: state.tree };
  if (files.from === files.to) return applyState(store, work, state);
  await addCheckpoint(store, isMidTurn(store) ? 'turn' : 'edits', await capture(store));
  await refuseToOverwrite(store, await changedNames(store, files, '--diff-filter=A'));
  const [before, after] = [await seal(writer, ours), await seal(writer, state)];
  const base = await readBaseFor(store, before);
  const isSync = base && !(await isAncestor(writer, base.tip, before)) && (await isAncestor(writer, base.tip, after));
  if (isSync) await noteSync(store, before, base);
  await applyState(store, work, state);
  await updateSubmodules(session.worktree, store.normal, files, env);
  await addCheckpoint(store, 'edits', await capture(store));
}

async function openAtSite(at: AtSite): Promise<{ session: BranchSession; store: Store }> {
  const session = withBranch(sessionAt(at));
  return { session, store: await openSessionStore(session, at.env) };
}

/** Only the session's own branch travels. */
async function findWorkOnBranch({ name, worktree: { branch } }: BranchSession, store: Store): Promise<OpenWork> {
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store, 'writer');
  await storeLfsFiles(store, work.changed);
  if (work.head.branch === branch) return work;
  throw new SandmuxError(
    `${name} is on ${work.head.branch ?? 'a detached HEAD'}, and not on its own branch ${branch}`,
    `Go back with \`sandmux shell ${name} git switch ${branch}\`, or add -C to move the branch to where it is.`,
  );
}
