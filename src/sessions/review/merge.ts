import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { refuseCopiedFiles } from '../../git/checkpoints/copied-files.ts';
import { readBaseFor } from '../../git/checkpoints/history.ts';
import { checkNote } from '../../git/checkpoints/standing.ts';
import { mergeLock, type Store } from '../../git/checkpoints/store.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import type { Worktree } from '../../git/core/worktree.ts';
import { findOpenWork, refuseOtherHead } from '../../git/landing/commit.ts';
import { land, openBaseCheckout, prepareMerge } from '../../git/landing/land.ts';
import { baseIsGone } from '../../git/landing/sync.ts';
import { checkCarried, listed } from '../../git/transfer/carried.ts';
import { worktreesLock } from '../../git/worktrees/place.ts';
import { findSession, listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { removeSession } from '../remove.ts';
import { checkResult, runCheck } from './check.ts';
import { checkMessage, commitOpenWork } from './commit.ts';
import { HookError } from './hooks.ts';
import { passCommitMsg, passPreMergeCommit } from './merge-hooks.ts';
import { format, summarise } from './message.ts';
import { isFarOff, openSessionStore, refresh } from './open.ts';
import { refuseUnfinished } from './unfinished.ts';

export type BranchSession = Session & { worktree: Worktree };

export interface MergeOptions {
  squash?: boolean;
  /** For the commit of what is open, and for a squashed commit. */
  message?: string;
  /** Merges a session that is in a turn or has prompts queued. */
  force?: boolean;
  /** Calls the merge off, and ends its check. It is too late once the base has begun to move. */
  signal?: AbortSignal;
  onProgress?(text: string): void;
  /** Takes the check's output as it comes. */
  onOutput?(data: Buffer): void;
}

export type MergeFailure =
  | { outcome: 'conflict'; files: string[]; /** They still have the markers of an earlier attempt. */ marked?: boolean }
  | { outcome: 'check-failed'; command: string; exitCode: number; output: string }
  | { outcome: 'hook-failed'; output: string };

export type MergeResult =
  { outcome: 'merged'; commit: string; warnings: string[] } | { outcome: 'up-to-date' } | MergeFailure;

/** How often to start over because the base moved during the check. */
const ATTEMPTS = 3;

export function withBranch(session: Session, verb = 'merge'): BranchSession {
  const { name, worktree } = session;
  if (worktree) return { ...session, worktree };
  throw new SandmuxError(
    `${name} has no branch of its own to ${verb}: that needs a worktree in a git repository`,
    `Commit its work with \`sandmux commit ${name} -m TEXT\`. Next time start it with --worktree BRANCH.`,
  );
}

export function isFailure(result: MergeResult): result is MergeFailure {
  return result.outcome !== 'merged' && result.outcome !== 'up-to-date';
}

/** Commits what is open, merges away from every checkout, runs the check on the result, and only then moves the base. */
export async function mergeSession(session: BranchSession, env: Env, options: MergeOptions): Promise<MergeResult> {
  if (options.message !== undefined) checkMessage(options.message);
  // A turn may end just after its half-done work has been fetched.
  if (session.site && !options.force) await refuseUnfinished(session, env);
  const store = await openSessionStore(session, env);
  const result = await withLock(mergeLock(store.dir), (assertHeld) =>
    commitAndMerge(session, env, store, options, assertHeld).catch((error: unknown): MergeResult => {
      if (error instanceof HookError) return { outcome: 'hook-failed', output: error.output };
      throw error;
    }),
  );
  const isAffected = (other: Session): boolean =>
    other.id === session.id || (result.outcome === 'merged' && other.project === session.project && !isFarOff(other));
  // The merge stands even if some session can no longer be looked at.
  const look = (other: Session): Promise<void> => refresh(other, env).catch(() => undefined);
  const affected = listSessions(env).sessions.filter(isAffected);
  const atSites = affected.filter(({ site }) => site).map(look);
  for (const other of affected.filter(({ site }) => !site)) await look(other);
  await Promise.all(atSites);
  return result;
}

/** A check can take long, and the session may have been given more to do meanwhile. Returns remarks on what stays. */
export async function removeMerged(session: Session, env: Env, { force }: MergeOptions): Promise<string[]> {
  if (!force) await refuseUnfinished(session, env);
  return removeSession(findSession(env, session.id), env);
}

async function commitAndMerge(
  session: BranchSession,
  env: Env,
  store: Store,
  options: MergeOptions,
  assertHeld: () => void,
): Promise<MergeResult> {
  const { branch, base: baseName } = session.worktree;
  const { squash = false, force, signal, onProgress, onOutput } = options;
  const { settings } = resolveProfile(loadConfig(env, session.project), session.profile);
  if (!force) await refuseUnfinished(session, env);
  await refuseUnderWay(store.repository, { exceptMerge: true });
  // Asked again when the base moves. Asking now spares the user a commit and a check that would be in vain.
  await openBaseCheckout(store.repository, baseName, env);
  const work = await findOpenWork(store);
  refuseOtherHead(session.name, session.worktree, work.head);
  if (work.unresolved.length > 0) return { outcome: 'conflict', files: work.unresolved, marked: true };
  const committed = await commitOpenWork(session, env, store, work, options.message);
  // A turn that began while the files were read may have some of its changes in that commit.
  if (!force) await refuseUnfinished(session, env);
  const tip = committed.commit ?? work.head.commit;
  if (!tip) return { outcome: 'up-to-date' };

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const base = await readBaseFor(store, tip, store.writer);
    if (!base) throw baseIsGone(session.worktree);
    await refuseCopiedFiles(store, base.history, tip, squash);
    const carried = await checkCarried(store, session, { base, work: tip }, env);
    const message = async (isSquashed: boolean): Promise<string> => {
      if (!isSquashed) return `Merge branch '${branch}' into ${baseName}\n`;
      const title = options.message ?? format(await summarise(session, store, base.history, tip));
      return passCommitMsg(session, env, store, { commit: tip, branch }, `${title.trim()}\n`);
    };
    const candidate = await prepareMerge(store, tip, base, { squash, message });
    if (!candidate) return { outcome: 'up-to-date' };
    if ('conflicts' in candidate) return { outcome: 'conflict', files: candidate.conflicts };
    const hooked = await passPreMergeCommit(session, env, store, { candidate, tip, settings, signal });
    if (settings.check) {
      const check = { command: settings.check, commit: candidate.commit, settings, signal, onOutput };
      onProgress?.(`checking ${session.name} merged into ${baseName}: ${check.command}`);
      const ran = await runCheck(session, env, check);
      signal?.throwIfAborted();
      const tree = await store.writer.text(['rev-parse', `${tip}^{tree}`]);
      checkNote.write(store.dir, { trees: [tree], result: checkResult(check.command, ran) });
      if (ran.exitCode !== 0) {
        if (carried.open.length > 0) onProgress?.(`the check ran without your uncommitted ${listed(carried.open)}`);
        return { outcome: 'check-failed', command: check.command, ...ran };
      }
    }
    const landed = await withLock(worktreesLock(env), () => {
      signal?.throwIfAborted();
      assertHeld();
      return land(store, baseName, candidate, env);
    });
    if (!landed) continue;
    const warnings = [...committed.warnings, ...carried.warnings, ...hooked, ...(candidate.warnings ?? []), ...landed];
    return { outcome: 'merged', commit: candidate.commit, warnings };
  }
  throw new SandmuxError(
    `${baseName} kept moving while ${session.name} was being merged`,
    'Nothing was lost. Try again.',
  );
}
