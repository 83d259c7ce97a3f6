// Each pod has a repository of its own. A new one gets the history from a pod of the same project that is running, so
// that it need not cross the laptop's link again.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { boolean, void as nothing } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { storeDir } from '../../git/checkpoints/store.ts';
import type { Git } from '../../git/core/run.ts';
import { keepHistoryOf, packWholeHistory, presentAmong, receiveUntrusted, sendFile } from '../../git/transfer/packs.ts';
import { siteFolders } from '../../git/transfer/site-folders.ts';
import { type GitFiles, openSiteRepository, writeGitFiles } from '../../git/transfer/site-repository.ts';
import { listSessions } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import { callSite } from '../../sites/client.ts';
import { type AtSite, operation } from '../../sites/operation.ts';
import type { SiteLaunch } from '../sites/plan.ts';
import { placeNote } from './place-note.ts';

/** For less, opening a connection to the other pod takes longer than sending. */
const LEAST_KB = 2048;
const ANSWER_MS = 10_000;

interface Transfer {
  commit: string;
  key: string;
}

/** Returns the commits whose history the new session's pod has got. None, if anything at all goes wrong. */
export async function copyFromSibling(
  { env, site, plan }: SiteLaunch,
  git: Git,
  { sealed, files }: { sealed: string; files: GitFiles },
): Promise<string[]> {
  const [sibling] = listSessions(env)
    .sessions.filter((other) => other.site === site && other.project === plan.project.root && other.id !== plan.id)
    .filter(({ running, runtime, state }) => running && runtime === 'pod' && state.launched && !state.hibernated)
    .slice(-1);
  const baseTip = sibling && placeNote.read(storeDir(env, sibling.id))?.baseTip;
  if (!baseTip || (await kilobytesOf(git)) < LEAST_KB) return [];
  const from = { site, id: sibling.id };
  const failed = new AbortController();
  try {
    // So only what the new session would be sent anyway is asked for, and nothing of the other's work.
    const commit = await git.text(['merge-base', sealed, baseTip]);
    if (!(await callSite(env, from, holdsCommit, commit, { signal: AbortSignal.timeout(ANSWER_MS) }))) return [];
    const transfer = { commit, key: randomBytes(32).toString('hex') };
    const onNote = (address: unknown): void => {
      callSite(env, from, sendHistory, { ...transfer, address: String(address) }).catch(() => failed.abort());
    };
    await callSite(env, { site, id: plan.id }, takeHistory, { ...transfer, files }, { onNote, signal: failed.signal });
    return [commit];
  } catch {
    return [];
  }
}

async function kilobytesOf(git: Git): Promise<number> {
  const sizes = (await git.text(['count-objects', '-v'])).matchAll(/^size(?:-pack)?: (\d+)/gm);
  return [...sizes].reduce((sum, [, size]) => sum + Number(size), 0);
}

/** It also opens the connection to that pod, so that the new pod's port need be open only for a moment. */
const holdsCommit = operation('holds-commit', boolean(), (commit: string, at) =>
  inRepository(at, async (git) => (await presentAmong(git, [commit])).length > 0),
);

const sendHistory = operation('send-history', nothing(), async (order: Transfer & { address: string }, at) => {
  if (!isIP(order.address)) throw new SandmuxError('the other pod has named no address');
  const { connectToPeer } = await import('../../runtimes/pod/peer.ts');
  const peer = await connectToPeer(order.address, order.key);
  await inRepository(at, async (git, scratch) =>
    sendFile(await packWholeHistory(git, scratch, order.commit), peer),
  ).catch((error: unknown) => {
    peer.destroy();
    throw error;
  });
});

/** Sends the pod's address as a note once it listens. The other pod's agent may have changed what comes. */
const takeHistory = operation('take-history', nothing(), async (order: Transfer & { files: GitFiles }, at) => {
  if (readSession(at.env, at.id)) throw new SandmuxError('a pod opens no port once its agent has run');
  const { acceptPeer } = await import('../../runtimes/pod/peer.ts');
  const folders = siteFolders(at.env, at.id);
  writeGitFiles(folders, order.files);
  await inRepository(at, async (git, scratch) => {
    const peer = await acceptPeer(order.key, at.note, at.signal);
    const file = await receiveUntrusted(peer, scratch).finally(() => peer.destroy());
    await keepHistoryOf(git, join(folders.commonDir, 'objects'), { file, scratch, commit: order.commit });
  });
});

export const siblingOperations = [holdsCommit, sendHistory, takeHistory];

async function inRepository<T>({ env, id }: AtSite, work: (git: Git, scratch: string) => Promise<T>): Promise<T> {
  const folders = siteFolders(env, id);
  const { git } = await openSiteRepository(folders, env);
  const scratch = mkdtempSync(join(folders.project, 'passing-'));
  try {
    return await work(git, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
