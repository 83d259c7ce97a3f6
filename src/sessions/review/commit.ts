import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { contains, realPath } from '../../base/paths.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { findFilesToCopy, noteCopies } from '../../git/copy-files.ts';
import { openOrigin } from '../../git/make-worktree.ts';
import { findOpenWork, recordCommit, type CommitDraft, type OpenWork } from '../../git/commit.ts';
import { COMMIT_SCRIPT, hooksFolder, needsSandbox, prepareGitFolder, receiveCommit } from '../../git/hooked-commit.ts';
import { readableName } from '../../git/run.ts';
import { entryAt } from '../../git/small-file.ts';
import { stageAll } from '../../git/staging.ts';
import { withScratch, type Store } from '../../git/store.ts';
import { refuseUnderWay } from '../../git/under-way.ts';
import { isUnfinished, readWorktreeNote } from '../../git/worktree-note.ts';
import type { Session } from '../../records/session.ts';
import type { Mount } from '../../runtimes/runtime.ts';
import { runInSandbox, tailOf } from './in-sandbox.ts';
import { openSessionStore, refresh } from './open.ts';

export interface Committed {
  /** `null` where there was nothing to commit. */
  commit: string | null;
  branch: string | null;
  warnings: string[];
}

const MOST_LISTED = 10;

export class HookError extends SandmuxError {
  constructor(
    name: string,
    readonly output: string,
  ) {
    super(`the commit of ${name} was refused in its sandbox, and nothing was committed`, tailOf(output, 40));
  }
}

/** Commits all that is open in the session's workspace. */
export async function commitSession(session: Session, env: Env, message: string): Promise<Committed> {
  checkMessage(message);
  const store = await openSessionStore(session, env);
  await refuseUnderWay(store.repository, { exceptMerge: true });
  const work = await findOpenWork(store);
  if (work.unresolved.length > 0) {
    throw new SandmuxError(
      `${session.name} still has conflict markers in ${work.unresolved.join(', ')}`,
      'Have the agent resolve them, then try again.',
    );
  }
  const committed = await commitOpenWork(session, env, store, work, message);
  await refresh(session, env);
  return committed;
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
  text: string,
): Promise<Committed> {
  const work = await withCopiesKnown(session, env, store, found);
  const branch = work.head.branch ?? null;
  const warnings = [
    ...leftOut(work.leftOut, 'it is a repository, unreadable or over 512 MB'),
    ...leftOut(work.copies, 'it was copied from your checkout, where git does not track it'),
  ];
  if (work.isEmpty) return { commit: null, branch, warnings };
  const message = `${text.trim()}\n`;
  const draft = (await needsSandbox(store, work, env))
    ? await draftInSandbox(session, env, store, work, message)
    : { tree: (await stageAll(store, 'writer')).tree, message };
  return { commit: await recordCommit(store, work.head, draft), branch, warnings };
}

/** A worktree with no note of what was copied into it is taken to have what `copy_files` matches now. */
async function withCopiesKnown(session: Session, env: Env, store: Store, work: OpenWork): Promise<OpenWork> {
  const { name, worktree } = session;
  if (worktree && isUnfinished(worktree.path)) {
    throw new SandmuxError(
      `the worktree of ${name} does not have all its files yet`,
      `Let it start, or run \`sandmux restart ${name}\`.`,
    );
  }
  if (!worktree || readWorktreeNote(worktree.path)) return work;
  const { settings } = resolveProfile(loadConfig(env, session.project), session.profile);
  noteCopies(worktree.path, (await findFilesToCopy(await openOrigin(worktree, env), settings.copy_files)).names);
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
  message: string,
): Promise<CommitDraft> {
  return withScratch(store, async (scratch) => {
    const gitDir = realPath(scratch);
    await prepareGitFolder(store, gitDir, work, message, env);
    const result: Buffer[] = [];
    const { exitCode, output } = await runInSandbox(session, env, {
      argv: ['sh', '-c', COMMIT_SCRIPT, 'commit', gitDir, store.repository.checkout],
      mounts: [{ source: gitDir, target: gitDir, writable: true }, ...mountsForHooks(store, env)],
      onResult: (data) => result.push(data),
    });
    if (exitCode !== 0) throw new HookError(session.name, output);
    return receiveCommit(store, work, Buffer.concat(result));
  });
}

/** Git LFS stores what it is given, and the user's own hooks may lie outside the project. */
function mountsForHooks({ repository }: Store, env: Env): Mount[] {
  const lfs = join(repository.commonDir, 'lfs');
  const hooks = hooksFolder(repository, env);
  const scope = repository.settings.findLast(({ key }) => key === 'core.hookspath')?.scope ?? 'local';
  const isUsersOwn =
    ['system', 'global'].includes(scope) &&
    !contains(repository.checkout, hooks) &&
    entryAt(realPath(hooks))?.isDirectory();
  return [
    ...(entryAt(lfs)?.isDirectory() ? [{ source: lfs, target: lfs, writable: true }] : []),
    ...(isUsersOwn ? [{ source: realPath(hooks), target: hooks, writable: false }] : []),
  ];
}
