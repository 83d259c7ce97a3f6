import { randomUUID } from 'node:crypto';
import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { readHistory, writeHistory } from '../git/checkpoints/history.ts';
import { openStore, storeDir } from '../git/checkpoints/store.ts';
import { readHead } from '../git/core/head.ts';
import type { OpenRepository } from '../git/core/run.ts';
import { refuseUnderWay } from '../git/core/under-way.ts';
import { isUnfinished } from '../git/core/worktree-note.ts';
import type { Worktree } from '../git/core/worktree.ts';
import { openOrigin, startWorktree } from '../git/worktrees/make.ts';
import { worktreeRepository, worktreesLock } from '../git/worktrees/place.ts';
import { removeTree, removeWorktree } from '../git/worktrees/worktrees.ts';
import type { ConversationPlan } from '../pipeline/conversation.ts';
import { planLaunch } from '../pipeline/pipeline.ts';
import { withWarnings } from '../pipeline/plan.ts';
import { makeCopy } from '../pipeline/resume/copy.ts';
import { listSessions } from '../records/list.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { findConversation } from './fork-conversation.ts';
import { copyWork } from './fork-files.ts';
import { restoreVariables } from './kept-variables.ts';
import { checkName } from './names.ts';
import { removeSession } from './remove.ts';
import { followMove } from './review/moved.ts';
import { openSessionStore } from './review/open.ts';
import { type Caller, startSession } from './start.ts';
import { StoppedError } from './supervisor-window.ts';

interface ForkOptions {
  prompt?: string;
  /** Copies only the files. */
  fresh?: boolean;
  onProgress?(text: string): void;
}

/** Starts a session on a new branch of that name, with a copy of another's files and conversation. */
export async function forkSession(
  found: Session,
  name: string,
  { env, prompter }: Caller,
  { prompt, fresh, onProgress }: ForkOptions = {},
): Promise<Session> {
  checkName(name, listSessions(env).sessions);
  const source = await followMove(found, env);
  const store = await openSessionStore(source, env);
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const { commit, merging } = await readHead(store.repository);
  if (merging) {
    throw new SandmuxError(
      `${source.name} is in the middle of a merge`,
      `Once its conflicts are resolved, conclude it with \`sandmux commit ${source.name}\`.`,
    );
  }
  if (!commit || (source.worktree && isUnfinished(source.worktree.path))) {
    throw new SandmuxError(`${source.name} has no checked-out commit to copy`, 'Try again once it has one.');
  }
  const variables = restoreVariables(env, source.id, source.request.env);
  const request = { ...source.request, name, worktree: name, prompt, env: variables, adopt: undefined };
  if (source.site) {
    const { planForkAtSite } = await import('./site-work/fork.ts');
    return startSession(await planForkAtSite(source, store, { request, fresh }, { env, prompter }), onProgress);
  }
  const conversation = fresh ? undefined : await conversationToCopy(source, env);
  const previous = { conversation, fresh: conversation === undefined };
  const planned = await planLaunch({ request, env, prompter, purpose: 'window', previous });
  if (!planned.worktree?.ownsBranch) {
    throw new UsageError(`there is already a branch named ${name}`, 'Give the fork another name.');
  }
  const worktree = { ...planned.worktree, base: source.worktree?.base ?? planned.worktree.base };
  const origin = await openOrigin(worktree, env);
  await withLock(worktreesLock(env), () => startWorktree(worktree, origin, ['--no-track', '-b', name, commit], env));
  try {
    const { copy_files: copy, workspace } = planned.settings;
    const warnings = await copyWork(store, worktree, { commit, copy, onProgress }, env);
    if (workspace === 'throwaway') warnings.push(`what ${source.name} wrote in its throwaway workspace is not copied`);
    writeHistory(
      await openStore(planned, worktreeRepository(worktree.path, origin.commonDir), env),
      readHistory(store),
    );
    makeCopy(planned, env);
    return await startSession({ plan: withWarnings({ ...planned, worktree }, ...warnings), request, env }, onProgress);
  } catch (error) {
    // The first error is the one to report.
    if (!(error instanceof StoppedError))
      await discard(planned.id, worktree, origin, commit, env).catch(() => undefined);
    throw error;
  }
}

async function conversationToCopy(source: Session, env: Env): Promise<ConversationPlan | undefined> {
  const found = await findConversation(source, env);
  if (!found) return undefined;
  const { id, instruction, place } = found;
  return { id: randomUUID(), used: true, instruction, copyOf: { root: place.root, below: place.below, id } };
}

/** A fork that did not start holds nothing but copies. */
async function discard(
  id: string,
  worktree: Worktree,
  origin: OpenRepository,
  commit: string,
  env: Env,
): Promise<void> {
  const left = readSession(env, id);
  if (left) await removeSession(left, env, { force: true });
  else await withLock(worktreesLock(env), () => removeWorktree(origin.commonDir, worktree.path));
  await removeTree(storeDir(env, id));
  await origin.git.ask(['update-ref', '--no-deref', '-d', `refs/heads/${worktree.branch}`, commit]);
}
