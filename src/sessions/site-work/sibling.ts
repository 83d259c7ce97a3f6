// Each pod has a repository of its own. A new one gets the history and the extras from a pod of the same project that is
// running, so that they need not cross the laptop's link again. If anything at all goes wrong, the laptop sends them.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { boolean, void as nothing } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { storeDir } from '../../git/checkpoints/store.ts';
import type { Git } from '../../git/core/run.ts';
import { type Extra, type ExtraSource, objectsOf, openExtra } from '../../git/transfer/extras.ts';
import { keepRepacked, kilobytesOf, packObjects, packWholeHistory, presentAmong } from '../../git/transfer/packs.ts';
import { receiveUntrusted, sendFile } from '../../git/transfer/packs.ts';
import { siteFolders } from '../../git/transfer/site-folders.ts';
import { type GitFiles, openSiteRepository, writeGitFiles } from '../../git/transfer/site-repository.ts';
import { listSessions } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { type AtSite, operation } from '../../sites/operation.ts';
import type { SiteLaunch } from '../sites/plan.ts';
import { placeNote } from './place-note.ts';

/** For less, opening a connection to the other pod takes longer than sending. */
const LEAST_KB = 2048;
const ANSWER_MS = 10_000;

/** An extra, or else the whole history of the commit `root`. */
type Parcel = Extra & { isExtra?: boolean; files?: GitFiles };

interface Transfer {
  parcel: Parcel;
  key: string;
}

/** Returns the commits whose history the new session's pod has got. */
export async function copyHistoryFromSibling(
  launch: SiteLaunch,
  git: Git,
  { sealed, files }: { sealed: string; files: GitFiles },
): Promise<string[]> {
  const sibling = siblingOf(launch);
  const baseTip = sibling && placeNote.read(storeDir(launch.env, sibling.id))?.baseTip;
  if (!baseTip || (await kilobytesOf(git)) < LEAST_KB) return [];
  // So only what the new session would be sent anyway is asked for, and nothing of the other's work.
  const root = await git.ask(['merge-base', sealed, baseTip]);
  return root && (await copy(launch, sibling, { root, files })) ? [root] : [];
}

/** Only where the other session started with the very same. */
export async function copyExtraFromSibling(launch: SiteLaunch, source: ExtraSource): Promise<void> {
  const sibling = siblingOf(launch);
  const { root, submodule } = source;
  if (sibling && (await source.kilobytes()) >= LEAST_KB)
    await copy(launch, sibling, { root, submodule, isExtra: true });
}

function siblingOf({ env, site, plan }: SiteLaunch): Session | undefined {
  return listSessions(env)
    .sessions.filter((other) => other.site === site && other.project === plan.project.root && other.id !== plan.id)
    .findLast(({ running, runtime, state }) => running && runtime === 'pod' && state.launched && !state.hibernated);
}

async function copy({ env, site, plan }: SiteLaunch, from: Session, parcel: Parcel): Promise<boolean> {
  const failed = new AbortController();
  try {
    if (!(await callSite(env, from, holdsParcel, parcel, { signal: AbortSignal.timeout(ANSWER_MS) }))) return false;
    const transfer = { parcel, key: randomBytes(32).toString('hex') };
    const onNote = (address: unknown): void => {
      callSite(env, from, sendParcel, { ...transfer, address: String(address) }).catch(() => failed.abort());
    };
    await callSite(env, { site, id: plan.id }, takeParcel, transfer, { onNote, signal: failed.signal });
    return true;
  } catch {
    return false;
  }
}

/** It also opens the connection to that pod, so that the new pod's port need be open only for a moment. */
const holdsParcel = operation('holds-parcel', boolean(), (parcel: Parcel, at) =>
  inRepository(parcel, at, async ({ git }) => (await presentAmong(git, [parcel.root])).length > 0),
);

const sendParcel = operation('send-parcel', nothing(), async (order: Transfer & { address: string }, at) => {
  if (!isIP(order.address)) throw new SandmuxError('the other pod has named no address');
  const { connectToPeer } = await import('../../runtimes/pod/peer.ts');
  const peer = await connectToPeer(order.address, order.key);
  await inRepository(order.parcel, at, async ({ git }, scratch) =>
    sendFile(await packParcel(git, scratch, order.parcel), peer),
  ).catch((error: unknown) => {
    peer.destroy();
    throw error;
  });
});

/** Sends the pod's address as a note once it listens. The other pod's agent may have changed what comes. */
const takeParcel = operation('take-parcel', nothing(), async ({ parcel, key }: Transfer, at) => {
  if (readSession(at.env, at.id)) throw new SandmuxError('a pod opens no port once its agent has run');
  const { acceptPeer } = await import('../../runtimes/pod/peer.ts');
  if (parcel.files) writeGitFiles(siteFolders(at.env, at.id), parcel.files);
  await inRepository(parcel, at, async ({ git, gitDir }, scratch) => {
    const peer = await acceptPeer(key, at.note, at.signal);
    const file = await receiveUntrusted(peer, scratch).finally(() => peer.destroy());
    await keepRepacked(git, join(gitDir, 'objects'), { file, scratch }, (apart) => packParcel(apart, scratch, parcel));
  });
});

export const siblingOperations = [holdsParcel, sendParcel, takeParcel];

async function packParcel(git: Git, scratch: string, parcel: Parcel): Promise<string> {
  if (!parcel.isExtra) return packWholeHistory(git, scratch, parcel.root);
  return packObjects(git, scratch, await objectsOf(git, parcel));
}

async function inRepository<T>(
  parcel: Parcel,
  { env, id }: AtSite,
  work: (repository: { git: Git; gitDir: string }, scratch: string) => Promise<T>,
): Promise<T> {
  const folders = siteFolders(env, id);
  const repository = await (parcel.isExtra ? openExtra(folders, parcel, env) : openSiteRepository(folders, env));
  const scratch = mkdtempSync(join(folders.project, 'passing-'));
  try {
    return await work(repository, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
