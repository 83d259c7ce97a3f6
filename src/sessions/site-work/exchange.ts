// Commands work on a session's mirror as on any worktree. The site's work is fetched before, and the site is told after.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { printable } from '../../base/text.ts';
import { setMidTurn } from '../../git/checkpoints/checkpoints.ts';
import type { Range } from '../../git/checkpoints/diff.ts';
import { readHistory } from '../../git/checkpoints/history.ts';
import { checkNote, type CheckResult, pullRequestNote } from '../../git/checkpoints/standing.ts';
import { openStore, type Store, storeDir, withScratch, withStoreLock } from '../../git/checkpoints/store.ts';
import { branchTip } from '../../git/core/head.ts';
import { refuseLinks } from '../../git/core/open-repository.ts';
import { submodulesToSend } from '../../git/transfer/extras.ts';
import { admitPack, packHistory, receiveUntrusted, sendFile } from '../../git/transfer/packs.ts';
import { refsBelow, setRefs } from '../../git/transfer/site-repository.ts';
import { isSameState, seal, sharedRef } from '../../git/transfer/state.ts';
import { stateOf, unseal } from '../../git/transfer/state.ts';
import { openOrigin } from '../../git/worktrees/make.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { LostContactError, UnreachableError } from '../../sites/errors.ts';
import type { Signature } from '../../sites/operation.ts';
import { changeState } from '../../sites/state.ts';
import { type BranchSession, withBranch } from '../review/merge.ts';
import { repositoryOf } from '../review/open.ts';
import { type News, readCheck, readTurn, readWork, takeNews } from './exchange-at-site.ts';
import { fetchLfs, sendLfs } from './lfs.ts';
import { followSite, hasMirror, openMirror, openOriginStore, readMirror, readShared } from './mirror.ts';
import { placeNote } from './place-note.ts';
import { sendExtra } from './send-extra.ts';

/** Brings the mirror and the site's worktree to the same state, and opens the mirror. */
export async function fetchWork(found: Session, env: Env): Promise<Store> {
  const session = withBranch(found);
  const { isSent, project = '' } = placeNote.read(storeDir(env, session.id)) ?? {};
  if (!isSent) {
    const cure = session.running ? 'Let it start.' : `Start it with \`sandmux restart ${session.name}\`.`;
    throw new SandmuxError(`${session.name} has not begun its task, and has no files yet`, cure);
  }
  return withExchangeLock(session, env, async () => {
    const origin = await openOriginStore(session, env);
    const { sealed, isMidTurn } = await fetchState(session, env, origin);
    await fetchLfs(env, { site: session.site, id: session.id, project }, origin, sealed, [
      await readShared(session, origin),
    ]);
    const store = await openMirror(session, env, origin);
    setMidTurn(store, isMidTurn);
    await withStoreLock(store, async () => followSite(session, env, store, await unseal(store.writer, sealed)));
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
  if (!note?.isSent || (told === note.told && sealed === shared && !always)) return;
  const news: News = { shared, sealed, ...facts };
  try {
    const submodules =
      now.tree === before.tree ? [] : await submodulesToSend(await openOrigin(worktree, env), sealed, env);
    for (const extra of submodules) await sendExtra(env, { site, id, project: note.project }, store, extra);
    if (now.tree !== before.tree) await sendLfs(env, { site, id, project: note.project }, store, sealed, [shared]);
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
