import type { Env } from '../../../base/env.ts';
import { describeError, SandmuxError, UsageError } from '../../../base/errors.ts';
import { withLock } from '../../../base/lock.ts';
import { refuseCopiedFiles } from '../../../git/checkpoints/copied-files.ts';
import { isAncestor, markedOnBranch, readBaseFor } from '../../../git/checkpoints/history.ts';
import { mergeLock, type Store } from '../../../git/checkpoints/store.ts';
import { refuseUnderWay } from '../../../git/core/under-way.ts';
import { findOpenWork, refuseOtherHead } from '../../../git/landing/commit.ts';
import { pushBranch } from '../../../git/landing/push.ts';
import { findRoute, withoutPassword } from '../../../git/landing/remote.ts';
import { baseIsGone } from '../../../git/landing/sync.ts';
import { findAnswer } from '../../answer.ts';
import { checkMessage, commitOpenWork, refuseMarkers } from '../commit.ts';
import type { BranchSession } from '../merge.ts';
import { bodyOf, unwrap } from '../message-text.ts';
import { describeWork, summarise } from '../message.ts';
import { openSessionStore, refresh } from '../open.ts';
import { refuseUnfinished } from '../unfinished.ts';
import { connect, findServer, FORGES, type Server } from './connect.ts';
import type { Api, Text } from './forge.ts';
import { linkNote, storeStatus } from './stored.ts';

export interface PullRequestOptions {
  /** For a new one. */
  draft?: boolean;
  title?: string;
  /** For the commit of what is open. */
  message?: string;
  /** Takes a session that is in a turn or has prompts queued, and committed conflict markers. It forces no push. */
  force?: boolean;
  /** Whether git and ssh may ask for a password on this terminal. */
  mayAsk?: boolean;
  onProgress?(text: string): void;
}

export interface PullRequestResult {
  /** After `pushed` the user must open it. */
  outcome: 'opened' | 'updated' | 'pushed';
  /** The pull request, or the page on which to open one, if that is known. */
  url: string | null;
  warnings: string[];
}

/** A server refuses more than 65,536. */
const MOST_BODY_CHARACTERS = 60_000;

/** Commits what is open, pushes the branch, and opens or updates its pull request. */
export async function openPullRequest(
  session: BranchSession,
  env: Env,
  options: PullRequestOptions = {},
): Promise<PullRequestResult> {
  const { worktree } = session;
  const { title, message, mayAsk = false, onProgress } = options;
  if (message !== undefined) checkMessage(message);
  if (title?.trim() === '') throw new UsageError('the title is empty', 'Give some text, or leave out --title.');
  // A turn may end just after its half-done work has been fetched.
  if (session.site && !options.force) await refuseUnfinished(session, env);
  const store = await openSessionStore(session, env);
  const route = await findRoute(store.repository, worktree);
  return withLock(mergeLock(store.dir), async () => {
    const { tip, base, warnings } = await commitToPropose(session, env, store, options).finally(() =>
      refresh(session, env),
    );
    onProgress?.(`pushing ${worktree.branch} to ${withoutPassword(route.source.url)}`);
    const pushed = await pushBranch(store, { worktree, route, tip, mayAsk }, env);
    warnings.push(...pushed.warnings);
    const server = await findServer(route, worktree, env);
    const url = (server ? FORGES[server.forge].newPage(server.origin, server.proposal) : pushed.offeredUrl) ?? null;
    const api = server?.isKnown ? connect(FORGES[server.forge], server.proposal.host, worktree, env) : undefined;
    if (!server || !api) return { outcome: 'pushed', url, warnings: [...warnings, whyNotOpened(server)] };
    const text = await describeBranch(session, env, store, base, tip);
    const proposed = await propose({ session, env, store, server, api, tip }, text, options).catch((error: unknown) => {
      const cure = `${describeError(error)}\nMend that and try again, or open it at ${url}`;
      throw new SandmuxError(`${worktree.branch} is pushed, but its pull request could not be opened or updated`, cure);
    });
    return { ...proposed, warnings: [...warnings, ...proposed.warnings] };
  });
}

async function commitToPropose(
  session: BranchSession,
  env: Env,
  store: Store,
  { force, message }: PullRequestOptions,
): Promise<{ tip: string; base: string; warnings: string[] }> {
  const { name, worktree } = session;
  if (!force) await refuseUnfinished(session, env);
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store);
  refuseOtherHead(name, worktree, work.head);
  refuseMarkers(session, work);
  const { commit, warnings } = await commitOpenWork(session, env, store, work, message);
  // A turn that began while the files were read may have some of its changes in that commit.
  if (!force) await refuseUnfinished(session, env);
  const tip = commit ?? work.head.commit;
  const base = tip && (await readBaseFor(store, tip, store.writer));
  if (!tip || !base) throw baseIsGone(worktree);
  if (await isAncestor(store.writer, tip, base.history)) {
    throw new SandmuxError(`${name} has no work that ${worktree.base} lacks`, 'There is nothing to propose yet.');
  }
  if (base.carried) {
    throw new SandmuxError(
      `${worktree.branch} starts with changes that you had not committed, and a push would publish them`,
      `Run \`sandmux sync ${name}\`, which takes them out. If the work needs them, commit them first.`,
    );
  }
  if (base.lostStart) {
    throw new SandmuxError(
      `${worktree.branch} still has commits that you have taken out of ${worktree.base}, and a push would publish them`,
      `Run \`sandmux sync ${name}\`, or rebase the branch with git.`,
    );
  }
  const marked = force ? [] : await markedOnBranch(store, base.history, tip);
  if (marked.length > 0) {
    throw new SandmuxError(
      `${worktree.branch} has committed conflict markers in ${marked.join(', ')}`,
      `Have the agent resolve them. If they belong there, use \`sandmux pr ${name} --force\`.`,
    );
  }
  await refuseCopiedFiles(store, base.history, tip);
  return { tip, base: base.history, warnings };
}

async function describeBranch(
  session: BranchSession,
  env: Env,
  store: Store,
  base: string,
  tip: string,
): Promise<Text> {
  const { subject, body } = await summarise(session, store, base, tip);
  const told = unwrap(body) || describeWork(session, env, subject, bodyOf((await findAnswer(session, env)) ?? ''));
  return { title: subject, body: [...told].slice(0, MOST_BODY_CHARACTERS).join('') };
}

interface Proposing {
  session: BranchSession;
  env: Env;
  store: Store;
  server: Server;
  api: Api;
  tip: string;
}

/** A title or a body that a person has written or edited stays. */
async function propose(
  { session, env, store, server, api, tip }: Proposing,
  usual: Text,
  { draft = false, title }: PullRequestOptions,
): Promise<PullRequestResult> {
  const { proposal } = server;
  const forge = FORGES[server.forge];
  const found = await forge.findOpen(api, proposal);
  const link = linkNote.read(store.dir);
  const isOurs = (part: keyof Text): boolean =>
    !found || (link?.number === found.number && link.written[part] === found[part]);
  const own = (['title', 'body'] as const).filter((part) => isOurs(part) && !(part === 'title' && title));
  const wanted = {
    ...Object.fromEntries(own.map((part) => [part, usual[part]])),
    ...(title && { title }),
  } as Partial<Text>;
  let request = found ?? (await forge.open(api, proposal, { ...usual, ...wanted }, draft));
  if (found && Object.entries(wanted).some(([part, text]) => found[part as keyof Text] !== text)) {
    request = await forge.edit(api, proposal, found, wanted);
  }
  const written = Object.fromEntries(own.map((part) => [part, request[part]]));
  linkNote.write(store.dir, { forge: server.forge, proposal, number: request.number, pushedAt: Date.now(), written });
  // The server takes a moment to see a push. And the pull request stands, whether or not its checks can be read.
  request = { ...request, head: tip };
  const { url } = await storeStatus(session, env, request, await forge.checks(api, proposal, request).catch(() => []));
  const warnings = draft && request.state !== 'draft' ? ['the pull request was open already, and is no draft'] : [];
  return { outcome: found ? 'updated' : 'opened', url, warnings };
}

function whyNotOpened(server: Server | undefined): string {
  const start = 'the branch is pushed, but you must open its pull request yourself';
  if (!server) return `${start}: neither gh nor glab is signed in to that server`;
  const { program } = FORGES[server.forge];
  return server.isKnown
    ? `${start}: ${program} is not installed`
    : `${start}, until you run \`${program} auth login --hostname ${server.proposal.host}\``;
}
