import { basename, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { type HistoryNotes, noteCarried, noteFirstStart, readHistory } from '../../git/checkpoints/history.ts';
import { writeHistory } from '../../git/checkpoints/history.ts';
import { openStore, type Store, storeDir, withScratch } from '../../git/checkpoints/store.ts';
import { filtersOf, hasPlainLfs } from '../../git/core/filters.ts';
import { entriesOf } from '../../git/core/git-folders.ts';
import { branchTip, readHead } from '../../git/core/head.ts';
import { refuseLinks, settingOf } from '../../git/core/open-repository.ts';
import { findProject } from '../../git/core/project.ts';
import type { OpenRepository } from '../../git/core/run.ts';
import { readSmallFile } from '../../git/core/small-file.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { patternFile } from '../../git/core/user-settings.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { commitChanges, findChangesToCarry, listed } from '../../git/transfer/carried.ts';
import { copiesToSend, submodulesToSend } from '../../git/transfer/extras.ts';
import { packHistory, sendFile } from '../../git/transfer/packs.ts';
import { ONLY_PROJECT } from '../../git/transfer/site-folders.ts';
import { type GitFiles, refsBelow } from '../../git/transfer/site-repository.ts';
import { cleanState, seal, sharedRef, type WorkState } from '../../git/transfer/state.ts';
import { openOrigin } from '../../git/worktrees/make.ts';
import { folderName } from '../../git/worktrees/place.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { useWorktree } from '../../pipeline/stages/worktree.ts';
import { listSessions } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import { callSite } from '../../sites/client.ts';
import { openSite } from '../../sites/table.ts';
import { refuseTakenWorktree } from '../review/create-worktree.ts';
import type { SiteLaunch } from '../sites/plan.ts';
import type { Caller } from '../start.ts';
import { conversationNote, type CopiedConversation } from './conversation.ts';
import { sendLfs } from './lfs.ts';
import { placeNote } from './place-note.ts';
import { offerProject, receiveProject, type Start } from './receive.ts';
import { dropBothEnds, removeAbandoned } from './remove.ts';
import { sendExtra } from './send-extra.ts';
import { copyExtraFromSibling, copyHistoryFromSibling } from './sibling.ts';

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
  if (entriesOf(worktree.path).length > 0) {
    throw new UsageError(
      `${worktree.branch} has a worktree on this machine already, in ${worktree.path}`,
      'Commit what is open there and remove it with `git worktree remove`, or name another branch.',
    );
  }
  if (worktree.ownsBranch) await refuseUnderWay(origin);
  const [unfiltered, changes] = await Promise.all([
    checkSendable(origin),
    worktree.ownsBranch ? findChangesToCarry(origin, plan.settings.copy_files) : undefined,
  ]);
  return { ...launch, plan: withWarnings(planned, ...unfiltered, ...(changes?.warnings ?? [])) };
}

/** Once the session has its record: makes its branch here, and fixes what it starts from. It may have to wait for a place. */
export async function reserveWork(launch: WorkLaunch): Promise<void> {
  const { env, plan, forked } = launch;
  if (placeNote.read(storeDir(env, plan.id))) return;
  const store = await openLaunchStore(launch);
  const { repository, writer, dir } = store;
  const { branch } = worktreeOf(plan);
  const own = forked ? undefined : await branchTip(repository, branch);
  const state = forked?.state ?? (await cleanState(writer, own ?? (await startOfBranch(launch, store))));
  if (forked) writeHistory(store, forked.history);
  if (forked?.conversation) conversationNote.write(dir, forked.conversation);
  refuseLinks(repository, branch);
  const refs = [`update ${sharedRef(plan.id)} ${await seal(writer, state)}`];
  if (!own) refs.push(`create refs/heads/${branch} ${state.commit}`);
  await repository.git.text(['update-ref', '-m', 'sandmux: start', '--no-deref', '--stdin'], `${refs.join('\n')}\n`);
  await noteFirstStart(store);
  placeNote.write(dir, { project: await projectName(launch), own });
}

/** Once the session has its place. Returns what differs in the request at the site. */
export async function sendProject(
  launch: SiteLaunch,
  onProgress: (text: string) => void,
): Promise<Partial<LaunchRequest>> {
  const { env, site, plan } = launch;
  const { branch, base, subfolder } = worktreeOf(plan);
  const place = { site, id: plan.id };
  const store = await openLaunchStore(launch);
  const { repository, writer, dir } = store;
  const note = placeNote.read(dir);
  if (!note) throw new Error('the work of a launch was not reserved');
  const { project } = note;
  const [sealed, baseTip] = await Promise.all([
    repository.git.text(['rev-parse', '--verify', sharedRef(plan.id)]),
    branchTip(repository, base),
    // One may hold the branch. What stays is for `prune` to report.
    removeAbandoned(env, site).catch(() => undefined),
  ]);
  if (!note.isSent) placeNote.write(dir, { ...note, isSent: true });
  const [there, reached, submodules] = await Promise.all([
    callSite(env, place, offerProject, { project, sample: sealed }),
    refsBelow(repository.git, `--merged=${sealed}`, 'refs/tags'),
    submodulesToSend(repository, sealed, env),
  ]);
  if (there.dir) return { dir: there.dir, worktree: branch };

  onProgress(`sending the project to ${site}`);
  return withScratch(store, async (scratch) => {
    const patterns = plan.settings.copy_files;
    const copies = await copiesToSend(store, patterns, scratch);
    for (const extra of [...copies, ...submodules]) {
      await copyExtraFromSibling(launch, extra);
      await sendExtra(env, { ...place, project }, store, extra);
    }
    await sendLfs(env, { ...place, project }, store, sealed);
    const present = new Set(there.tags);
    const tags = [...reached].filter(([name]) => !present.has(name));
    const start: Start = {
      ...{ project, branch, base, subfolder, sealed, baseTip, tags, files: gitFilesOf(repository, env) },
      ...{ history: readHistory(store), copies: { patterns, root: copies[0]?.root } },
      conversation: conversationNote.read(dir),
    };
    const wanted = [sealed, ...(baseTip ? [baseTip] : []), ...tags.map(([, id]) => id)];
    const copied = await copyHistoryFromSibling(launch, writer, start);
    const file = await packHistory(writer, scratch, wanted, [...there.known, ...copied]);
    const received = await callSite(env, place, receiveProject, start, { stream: (stream) => sendFile(file, stream) });
    placeNote.write(dir, { ...note, isSent: true, baseTip, told: undefined });
    return { dir: received, worktree: branch };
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

/** The base's commit, or one on top of it with what is open in the user's checkout. */
async function startOfBranch({ plan }: SiteLaunch, store: Store): Promise<string> {
  const { base, origin } = worktreeOf(plan);
  const { branch, commit } = await readHead(store.repository);
  if (branch !== base || !commit) throw new UsageError(`${origin} is no longer on ${base}`, 'Start the session again.');
  const carried = await commitChanges(store, commit, plan.settings.copy_files);
  if (carried) noteCarried(store, carried);
  return carried ?? commit;
}

function openLaunchStore({ env, plan }: SiteLaunch): Promise<Store> {
  const worktree = worktreeOf(plan);
  const { repository } = findProject(worktree.origin);
  if (repository) return openStore({ id: plan.id, dir: repository.checkout, worktree }, repository, env);
  throw new UsageError(`${worktree.origin} is no longer a git checkout`, 'Put it back, or remove the session.');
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

/** Returns warnings. */
async function checkSendable(origin: OpenRepository): Promise<string[]> {
  if (origin.settings.some(({ key }) => /^(remote\..*\.promisor|extensions\.partialclone)$/.test(key))) {
    throw new UsageError(
      `${origin.checkout} is a partial clone, so it lacks files that the site would need`,
      'Use a whole or a shallow clone, or start the session on this machine.',
    );
  }
  const hasFilters = origin.settings.some(({ key }) => /^filter\.(?!lfs\.)|^lfs\.extension\./.test(key));
  const filtered = hasFilters ? await filtersOf(origin, await origin.git.fields(['ls-files', '-z'])) : [];
  const names = filtered.flatMap(([name, filter]) => (filter === 'lfs' && hasPlainLfs(origin) ? [] : name));
  return names.length > 0 ? [`${listed(names)} goes as git stores it, because the site runs no filter.`] : [];
}

function gitFilesOf(origin: OpenRepository, env: Env): GitFiles {
  const read = (name: string): string => readSmallFile(join(origin.commonDir, name)) ?? '';
  const file = patternFile('ignore', settingOf(origin, 'core.excludesfile'), env);
  const usersRules = (file && readSmallFile(realPath(file))) ?? '';
  return {
    'info/exclude': `${usersRules}\n${read('info/exclude')}`,
    'info/attributes': read('info/attributes'),
    shallow: read('shallow'),
  };
}
