// The site's side of launch.ts.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { array, boolean, object, optional, string, void as nothing, type ZodMiniType } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import { dataDir } from '../../base/paths.ts';
import { type HistoryNotes, writeHistory } from '../../git/checkpoints/history.ts';
import { openStore, storeDir, storeNote } from '../../git/checkpoints/store.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { findOpenWork } from '../../git/landing/commit.ts';
import { type Extra, openExtra, placeCopies } from '../../git/transfer/extras.ts';
import { keepPack, presentAmong, receiveFile } from '../../git/transfer/packs.ts';
import { type SiteFolders, siteFolders } from '../../git/transfer/site-folders.ts';
import * as site from '../../git/transfer/site-repository.ts';
import { applyState, cleanState, isSameState, objectId, sharedRef, unseal } from '../../git/transfer/state.ts';
import { fillWorktree } from '../../git/worktrees/make.ts';
import { worktreeRepository } from '../../git/worktrees/place.ts';
import type { Context } from '../../pipeline/plan.ts';
import { readSession } from '../../records/read.ts';
import { type AtSite, operation } from '../../sites/operation.ts';
import { type CopiedConversation, keepConversation } from './conversation.ts';

/** The name of the project's folder at the site. */
export interface InProject {
  project: string;
}

export interface Start extends InProject, Pick<Worktree, 'branch' | 'base' | 'subfolder'> {
  /** The state that the worktree starts in. */
  sealed: string;
  baseTip?: string;
  tags: [name: string, id: string][];
  files: site.GitFiles;
  history: HistoryNotes;
  copies: { patterns: string[]; root?: string };
  conversation?: CopiedConversation;
}

type Received = Pick<Context, 'worktree' | 'previous'>;

const receivedNote = storeNote('received', () => object({}) as ZodMiniType<Received>);

/** Makes room for the session, and says what the site has. `dir` is set where it has the session already. */
export const offerProject = operation(
  'offer-project',
  object({ dir: optional(string()), known: array(objectId), tags: array(string()) }),
  ({ project, sample }: InProject & { sample: string }, { env, id }) =>
    withProjectLock(env, project, async () => {
      const dir = readSession(env, id)?.request.dir;
      if (dir) return { dir, known: [], tags: [] };
      const { git } = await site.makeSiteRepository(siteFolders(env, id, project), sample, env);
      const [sent, tags] = await Promise.all([site.refsBelow(git, 'refs/sandmux'), site.refsBelow(git, 'refs/tags')]);
      return { known: [...new Set(sent.values())], tags: [...tags.keys()] };
    }),
);

/** Says for each of an extra's objects whether the site has it. */
export const offerExtra = operation(
  'offer-extra',
  array(boolean()),
  ({ project, extra, ids }: InProject & { extra: Extra; ids: string[] }, { env, id }) =>
    withProjectLock(env, project, async () => {
      const { git } = await openExtra(siteFolders(env, id, project), extra, env);
      const present = new Set(await presentAmong(git, ids));
      return ids.map((each) => present.has(each));
    }),
);

export const receiveExtra = operation('receive-extra', nothing(), (args: InProject & { extra: Extra }, at) => {
  const folders = siteFolders(at.env, at.id, args.project);
  return withReceived(folders, at, async (file, scratch) => {
    const { git, gitDir } = await openExtra(folders, args.extra, at.env);
    await keepPack(git, join(gitDir, 'objects'), file, scratch);
  });
});

/** Takes the pack that comes on the stream, and adds the session's worktree. Gives the directory to launch in. */
export const receiveProject = operation('receive-project', string(), (start: Start, at) => {
  const { env, id } = at;
  const { project, branch, base, subfolder, sealed, baseTip } = start;
  const folders = siteFolders(env, id, project);
  return withReceived(folders, at, async (file, scratch) => {
    const repository = await site.openSiteRepository(folders, env);
    const { git } = repository;
    await keepPack(git, join(folders.commonDir, 'objects'), file, scratch);
    const worktree = { path: folders.worktree, branch, base, subfolder, origin: folders.origin, ownsBranch: true };
    const state = await withProjectLock(env, project, async () => {
      site.writeGitFiles(folders, start.files);
      const [sent] = await Promise.all([
        unseal(git, sealed),
        site.setRefs(git, [...start.tags, [sharedRef(id), sealed]]),
        baseTip && site.followBranch(repository, base, baseTip),
      ]);
      await site.addSiteWorktree(folders, repository, { branch, commit: sent.commit }, env);
      await placeCopies(folders, repository, start.copies, env);
      return sent;
    });
    const owner = { id, dir: worktree.path, worktree };
    const [store, clean] = await Promise.all([
      openStore(owner, worktreeRepository(worktree.path, folders.commonDir), env),
      cleanState(git, state.commit),
    ]);
    writeHistory(store, start.history);
    // The launch fills a worktree that has nothing open, and can then use a kept result of `setup`.
    if (!isSameState(state, clean)) {
      await fillWorktree(worktree, repository, { copy: start.copies.patterns }, env);
      await applyState(store, await findOpenWork(store, 'writer'), state);
    }
    const conversation = start.conversation && keepConversation(start.conversation, store.dir);
    receivedNote.write(store.dir, { worktree, previous: conversation && { conversation, fresh: false } });
    const dir = join(folders.origin, subfolder);
    mkdirSync(dir, { recursive: true });
    return dir;
  });
});

/** What the session's first launch at the site is planned with. */
export function receivedStart(env: Env, id: string): Received {
  const { worktree, previous } = receivedNote.read(storeDir(env, id)) ?? {};
  return { worktree, previous };
}

/** Held while a session joins or leaves a project, and while its shared refs and files change. */
export function withProjectLock<T>(env: Env, project: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(dataDir(env), `project-${project}`), work);
}

/** Lends the file that comes on the stream, in a folder on the same disk as the repository. */
export async function withReceived<T>(
  { project }: Pick<SiteFolders, 'project'>,
  { stream }: AtSite,
  work: (file: string, scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = mkdtempSync(join(project, 'incoming-'));
  try {
    return await work(await receiveFile(stream, scratch), scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
