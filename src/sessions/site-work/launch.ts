import { basename, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { realPath } from '../../base/paths.ts';
import { type HistoryNotes, noteCarried, noteFirstStart, readHistory } from '../../git/checkpoints/history.ts';
import { writeHistory } from '../../git/checkpoints/history.ts';
import { openStore, type Store, withScratch } from '../../git/checkpoints/store.ts';
import { branchTip, readHead } from '../../git/core/head.ts';
import { refuseLinks, settingOf } from '../../git/core/open-repository.ts';
import type { OpenRepository } from '../../git/core/run.ts';
import { readSmallFile } from '../../git/core/small-file.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { patternFile } from '../../git/core/user-settings.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { commitChanges, findChangesToCarry, listed } from '../../git/transfer/carried.ts';
import { copiesToSend, submodulesToSend } from '../../git/transfer/extras.ts';
import { packHistory, sendFile } from '../../git/transfer/packs.ts';
import { ONLY_PROJECT } from '../../git/transfer/site-folders.ts';
import { type GitFiles, refsBelow, setRefs } from '../../git/transfer/site-repository.ts';
import { cleanState, seal, sharedRef, type WorkState } from '../../git/transfer/state.ts';
import { openOrigin } from '../../git/worktrees/make.ts';
import { folderName, worktreesLock } from '../../git/worktrees/place.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { useWorktree } from '../../pipeline/stages/worktree.ts';
import { listSessions } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import { callSite } from '../../sites/client.ts';
import { openSite } from '../../sites/table.ts';
import { refuseTakenWorktree } from '../review/lifecycle.ts';
import type { SiteLaunch } from '../sites/plan.ts';
import type { Caller } from '../start.ts';
import type { CopiedConversation } from './conversation.ts';
import { placeNote } from './place-note.ts';
import { offerProject, receiveProject, type Start } from './receive.ts';
import { dropBothEnds, removeAbandoned } from './remove.ts';
import { sendExtra } from './send-extra.ts';

/** What a fork starts with, in place of the user's checkout. */
export interface ForkedWork {
  state: WorkState;
  history: HistoryNotes;
  conversation?: CopiedConversation;
}

export type WorkLaunch = SiteLaunch & { forked?: ForkedWork };

/** While planning a start or a restart: it changes nothing. The plan gets the worktree that the work comes back to. */
export async function planWork(launch: SiteLaunch, { env }: Caller): Promise<SiteLaunch> {
  const { plan, request, session } = launch;
  if (!plan.project.repository) {
    throw new UsageError(`${plan.dir} is in no git repository, which a site needs`, 'Run `git init` and commit.');
  }
  if (session) return { ...launch, plan: { ...plan, worktree: session.worktree } };
  const named = { ...request, worktree: request.worktree ?? branchFor(launch) };
  const planned = { ...plan, worktree: (await useWorktree(plan, { request: named, env, purpose: 'window' })).worktree };
  refuseTakenWorktree(planned, listSessions(env).sessions);
  const worktree = worktreeOf(planned);
  const origin = await openOrigin(worktree, env);
  await refuseUnsendable(origin);
  if (!worktree.ownsBranch) return { ...launch, plan: planned };
  await refuseUnderWay(origin);
  const { warnings } = await findChangesToCarry(origin, plan.settings.copy_files);
  return { ...launch, plan: withWarnings(planned, ...warnings) };
}

/** Once the session has its record and its place. Returns what differs in the request at the site. */
export async function sendProject(
  launch: WorkLaunch,
  onProgress: (text: string) => void,
): Promise<Partial<LaunchRequest>> {
  const { env, site, plan } = launch;
  const worktree = worktreeOf(plan);
  const { branch, base, subfolder } = worktree;
  const place = { site, id: plan.id };
  const origin = await openOrigin(worktree, env);
  const store = await openStore({ id: plan.id, dir: origin.checkout, worktree }, origin, env);
  const project = placeNote.read(store.dir)?.project ?? (await projectName(launch));
  placeNote.write(store.dir, { ...placeNote.read(store.dir), project });
  const state = await startBranch(launch, store);
  if (project !== ONLY_PROJECT) await removeAbandoned(env, site);
  const there = await callSite(env, place, offerProject, { project, sample: state.commit });
  if (there.dir) return { dir: there.dir, worktree: branch };

  onProgress(`sending the project to ${site}`);
  const patterns = plan.settings.copy_files;
  const root = await withScratch(store, async (scratch) => {
    const copies = await copiesToSend(store, patterns, scratch);
    for (const extra of [...copies, ...(await submodulesToSend(origin, state.commit, env))]) {
      await sendExtra(env, { ...place, project }, store, extra);
    }
    return copies[0]?.root;
  });
  const [sealed, baseTip] = await Promise.all([seal(store.writer, state), branchTip(origin, base)]);
  const reached = await refsBelow(origin.git, `--merged=${state.commit}`, 'refs/tags');
  const tags = [...reached].filter(([name]) => !there.tags.includes(name));
  const start: Start = {
    ...{ project, branch, base, subfolder, sealed, baseTip, tags, files: gitFilesOf(origin, env) },
    ...{ history: readHistory(store), copies: { patterns, root }, conversation: launch.forked?.conversation },
  };
  // This machine has no files of the session yet, so what is open at the start comes back as the site's doing.
  await setRefs(origin.git, [
    [sharedRef(plan.id), await seal(store.writer, await cleanState(origin.git, state.commit))],
  ]);
  return withScratch(store, async (scratch) => {
    const wanted = [sealed, ...(baseTip ? [baseTip] : []), ...tags.map(([, id]) => id)];
    const file = await packHistory(store.writer, scratch, wanted, there.known);
    const dir = await callSite(env, place, receiveProject, start, { stream: (stream) => sendFile(file, stream) });
    return { dir, worktree: branch };
  });
}

/** After a first start that failed: takes back what `sendProject` did. */
export async function discardWork({ env, plan, forked }: WorkLaunch): Promise<void> {
  const session = readSession(env, plan.id);
  if (!session) return;
  await dropBothEnds(session, env, { force: true });
  const { branch } = worktreeOf(plan);
  const { git } = await openOrigin(worktreeOf(plan), env);
  if (forked) await git.ask(['update-ref', '--no-deref', '-d', `refs/heads/${branch}`, forked.state.commit]);
}

/** Makes the branch on this machine, unless it is there, and gives what the site starts from. */
async function startBranch({ env, plan, forked }: WorkLaunch, store: Store): Promise<WorkState> {
  const { repository } = store;
  const { branch, base } = worktreeOf(plan);
  const existing = await branchTip(repository, branch);
  const note = placeNote.read(store.dir);
  if (existing && !forked) {
    const isFirst = !(await repository.git.ask(['rev-parse', '-q', '--verify', sharedRef(plan.id)]));
    if (note && isFirst && existing !== readHistory(store).carried)
      placeNote.write(store.dir, { ...note, own: existing });
    await noteFirstStart(store);
    return cleanState(repository.git, existing);
  }
  const head = await readHead(repository);
  const tip = await branchTip(repository, base);
  if (!tip) throw new UsageError(`the branch ${base} is gone`, 'Make it again, or start a new session.');
  const mayCarry = !forked && head.branch === base;
  const carried = mayCarry ? await commitChanges(store, tip, plan.settings.copy_files) : undefined;
  const state = forked?.state ?? (await cleanState(repository.git, carried ?? tip));
  if (forked) writeHistory(store, forked.history);
  if (carried) noteCarried(store, carried);
  refuseLinks(repository, branch);
  await withLock(worktreesLock(env), () =>
    repository.git.text(['update-ref', '-m', 'sandmux: start', `refs/heads/${branch}`, state.commit, '']),
  );
  await noteFirstStart(store);
  return state;
}

async function projectName({ env, site, plan }: SiteLaunch): Promise<string> {
  const { root } = plan.project;
  return (await openSite(env, site)).provide ? ONLY_PROJECT : folderName(basename(root), root);
}

function branchFor({ plan, request }: SiteLaunch): string {
  const label = (request.name ?? plan.agent ?? '').replace(/[^\p{L}\p{N}]+/gu, '-');
  return `sandmux/${[label, plan.id.slice(0, 6)].filter(Boolean).join('-')}`;
}

function worktreeOf({ worktree }: Plan): Worktree {
  if (!worktree) throw new Error('a launch for a site has no worktree');
  return worktree;
}

async function refuseUnsendable(origin: OpenRepository): Promise<void> {
  const instead = 'start the session on this machine';
  if (origin.settings.some(({ key }) => /^(remote\..*\.promisor|extensions\.partialclone)$/.test(key))) {
    throw new UsageError(
      `${origin.checkout} is a partial clone, so it lacks files that the site would need`,
      `Use a whole or a shallow clone, or ${instead}.`,
    );
  }
  const git = origin.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  const stored = await git.fields(['ls-files', '-z', '--', ':(attr:filter=lfs)']);
  if (stored.length === 0) return;
  throw new UsageError(
    `files in Git LFS cannot go to a site, and it holds ${listed(stored)}`,
    `Leave out --on, to ${instead}.`,
  );
}

function gitFilesOf(origin: OpenRepository, env: Env): GitFiles {
  const read = (name: string): string => readSmallFile(join(origin.commonDir, name)) ?? '';
  const withUsers = (name: string, usual: string, key: string): string =>
    `${readSmallFile(realPath(patternFile(usual, settingOf(origin, key), env) ?? '/')) ?? ''}\n${read(name)}`;
  return {
    'info/exclude': withUsers('info/exclude', 'ignore', 'core.excludesfile'),
    'info/attributes': read('info/attributes'),
    shallow: read('shallow'),
  };
}
