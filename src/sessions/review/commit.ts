import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { Settings } from '../../config/settings.ts';
import { findOpenWork, recordCommit, type CommitDraft, type OpenWork } from '../../git/commit.ts';
import { lfsStorage } from '../../git/filters.ts';
import { COMMIT_SCRIPT, prepareGitFolder, receiveCommit, runsConfiguredPrograms } from '../../git/hooked-commit.ts';
import { importLfsObjects } from '../../git/lfs.ts';
import { adoptWorktree, openOrigin } from '../../git/make-worktree.ts';
import { readableName } from '../../git/run.ts';
import { entryAt } from '../../git/small-file.ts';
import { stageAll, type Staged } from '../../git/staging.ts';
import { withScratch, type Store } from '../../git/store.ts';
import { refuseUnderWay } from '../../git/under-way.ts';
import { isUnfinished, readWorktreeNote } from '../../git/worktree-note.ts';
import { setupFolder } from '../../git/worktree.ts';
import type { Session } from '../../records/session.ts';
import { findCommitHooks, judgeHookOutput, withHookMounts, type CommitHooks } from './hooks.ts';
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
  const hooks = findCommitHooks(store, env);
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

async function withCopiesKnown(session: Session, env: Env, store: Store, work: OpenWork): Promise<OpenWork> {
  const { name, worktree } = session;
  if (worktree && isUnfinished(worktree.path)) {
    throw new SandmuxError(
      `the worktree of ${name} does not have all its files yet`,
      `Let it start, or run \`sandmux restart ${name}\`.`,
    );
  }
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
  hooks: CommitHooks,
  message: string,
): Promise<CommitDraft & { warnings: string[] }> {
  const { project, worktree } = session;
  const installs = Boolean(
    worktree && settingsOf(session, env).setup && !entryAt(join(setupFolder(worktree.path), 'done')),
  );
  return withScratch(store, async (scratch) => {
    const gitDir = realPath(scratch);
    await prepareGitFolder(store, gitDir, work, message, env);
    const result: Buffer[] = [];
    const { exitCode, output } = await withHookMounts(store, hooks, { project, installs, env }, (mounts) =>
      runInSandbox(session, env, {
        argv: ['sh', '-c', COMMIT_SCRIPT, 'commit', gitDir, store.repository.checkout, ...hooks.files],
        mounts: [{ source: gitDir, target: gitDir, writable: true }, ...mounts],
        onResult: (data) => result.push(data),
      }),
    );
    if (exitCode !== 0) throw new HookError(session.name, output);
    const { gaveUp, warnings } = judgeHookOutput(stripVTControlCharacters(output));
    if (gaveUp)
      throw new HookError(session.name, `A hook could not run: ${gaveUp}\nInstall it in the project, then try again.`);
    await importLfsObjects(join(gitDir, 'lfs'), lfsStorage(store.repository));
    return { ...(await receiveCommit(store, work, Buffer.concat(result))), warnings };
  });
}

function settingsOf({ project, profile }: Session, env: Env): Settings {
  return resolveProfile(loadConfig(env, project), profile).settings;
}
