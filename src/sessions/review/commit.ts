import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { stageAll, type Staged } from '../../git/checkpoints/staging.ts';
import type { Store } from '../../git/checkpoints/store.ts';
import { importLfsObjects } from '../../git/core/lfs.ts';
import { readableName } from '../../git/core/run.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { isUnfinished, readWorktreeNote } from '../../git/core/worktree-note.ts';
import { type CommitDraft, findOpenWork, type OpenWork, parentsFor, recordCommit } from '../../git/landing/commit.ts';
import { COMMIT_SCRIPT, receiveCommit, runsConfiguredPrograms } from '../../git/landing/hooked-commit.ts';
import { adoptWorktree, openOrigin } from '../../git/worktrees/make.ts';
import type { Session } from '../../records/session.ts';
import { findHooks, type Hooks, runHooks } from './hooks.ts';
import { defaultMessage } from './message.ts';
import { openSessionStore, refresh, settingsOf } from './open.ts';

interface Committed {
  /** `null` where there was nothing to commit. */
  commit: string | null;
  branch: string | null;
  warnings: string[];
}

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const MOST_LISTED = 10;

/** Commits all that is open in the session's workspace. */
export async function commitSession(session: Session, env: Env, message?: string): Promise<Committed> {
  if (message !== undefined) checkMessage(message);
  const store = await openSessionStore(session, env);
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store);
  refuseMarkers(session, work);
  const committed = await commitOpenWork(session, env, store, work, message);
  await refresh(session, env);
  return committed;
}

export function refuseMarkers({ name }: Session, { unresolved }: OpenWork): void {
  if (unresolved.length === 0) return;
  throw new SandmuxError(
    `${name} still has conflict markers in ${unresolved.join(', ')}`,
    'Have the agent resolve them, then try again.',
  );
}

export function checkMessage(message: string): void {
  if (message.trim() && !message.includes('\0')) return;
  throw new UsageError('a commit message must be text, and not empty', 'Say what the change does.');
}

export async function commitOpenWork(
  session: Session,
  env: Env,
  store: Store,
  found: OpenWork,
  text?: string,
): Promise<Committed> {
  const work = await withCopiesKnown(session, env, store, found);
  const branch = work.head.branch ?? null;
  const warnings = [
    ...leftOut(work.leftOut, 'it is a repository, unreadable or over 512 MB'),
    ...leftOut(work.copies, 'it was copied from your checkout, where git does not track it'),
  ];
  if (work.isEmpty) return { commit: null, branch, warnings };
  const message = `${(text ?? (await usualMessage(session, env, store, work))).trim()}\n`;
  const hooks = findHooks(store, COMMIT_HOOKS, env);
  const runsPrograms = ({ changed }: Staged): Promise<boolean> => runsConfiguredPrograms(store.repository, changed);
  const staged = hooks.files.length > 0 || (await runsPrograms(work)) ? undefined : await stageAll(store, 'writer');
  // Asked again, since the agent may have written a file with a filter in between.
  const draft =
    staged && !(await runsPrograms(staged))
      ? { tree: staged.tree, message, warnings: [] }
      : await draftInSandbox(session, env, store, { ...work, ...staged }, hooks, message);
  const commit = await recordCommit(store, work.head, draft);
  return { commit, branch, warnings: [...warnings, ...hooks.warnings, ...draft.warnings] };
}

export function refuseUnfilled({ name, worktree }: Session): void {
  if (!worktree || !isUnfinished(worktree.path)) return;
  throw new SandmuxError(
    `the worktree of ${name} does not have all its files yet`,
    `Let it start, or run \`sandmux restart ${name}\`.`,
  );
}

async function usualMessage(session: Session, env: Env, store: Store, { head }: OpenWork): Promise<string> {
  const { worktree } = session;
  const isMerge = worktree && (await parentsFor(store, head)).length > 1;
  return isMerge ? `Merge branch '${worktree.base}' into ${worktree.branch}` : defaultMessage(session, env, store);
}

async function withCopiesKnown(session: Session, env: Env, store: Store, work: OpenWork): Promise<OpenWork> {
  const { worktree } = session;
  refuseUnfilled(session);
  if (!worktree || readWorktreeNote(worktree.path)) return work;
  await adoptWorktree(worktree, await openOrigin(worktree, env), settingsOf(session, env).copy_files);
  return findOpenWork(store);
}

function leftOut(names: string[], why: string): string[] {
  const listed = names.slice(0, MOST_LISTED).map((name) => `${readableName(name)} is left out: ${why}`);
  return names.length > MOST_LISTED ? [...listed, `and so are ${names.length - MOST_LISTED} more`] : listed;
}

function draftInSandbox(
  session: Session,
  env: Env,
  store: Store,
  work: OpenWork,
  hooks: Hooks,
  message: string,
): Promise<CommitDraft & { warnings: string[] }> {
  const job = { hooks, script: COMMIT_SCRIPT, draft: { ...work, message } };
  return runHooks(session, env, store, job, async ({ gitDir, result, warnings }) => {
    await importLfsObjects(join(gitDir, 'lfs'), store.repository);
    return { ...(await receiveCommit(store, work, result)), warnings };
  });
}
