import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { capture, isSame, type Snapshot } from '../../git/checkpoints/capture.ts';
import {
  addCheckpoint,
  type Checkpoint,
  isMidTurn,
  lastStep,
  listCheckpoints,
  setMidTurn,
  type Step,
} from '../../git/checkpoints/checkpoints.ts';
import { changedFiles, totalOf } from '../../git/checkpoints/diff.ts';
import {
  filesOf,
  planRestoration,
  type Restoration,
  restore,
  type RestoredFile,
} from '../../git/checkpoints/restore.ts';
import { revertStep } from '../../git/checkpoints/revert.ts';
import { type Store, withStoreLock } from '../../git/checkpoints/store.ts';
import { withLaterSyncs } from '../../git/checkpoints/syncs.ts';
import { branchIn, readHead, setMerging } from '../../git/core/head.ts';
import { readableName } from '../../git/core/run.ts';
import { refuseUnderWay } from '../../git/core/under-way.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { openSessionStore, refresh, settle } from './open.ts';

const MOST_NAMED = 5;

/** An undo that can still be shown to the user or called off. */
export type Undo = UndoHere | UndoAtSite;

interface UndoSummary {
  /** The checkpoint that the files go back to, but for what is `kept`. */
  target: Pick<Checkpoint, 'number'>;
  files: RestoredFile[];
  /** Files that were changed after the turn, and keep those changes. */
  kept: string[];
  /** Files that were changed after the turn in the same lines. Going ahead takes those lines back too. */
  overlaps: string[];
  /** Why the user must be asked first, if they must. */
  caution?: string;
}

export interface UndoHere extends UndoSummary {
  store: Store;
  target: Checkpoint;
  restoration: Restoration;
  /** Whether a merge that is under way begins or ends with the files. */
  restoresMerge: boolean;
}

export interface UndoAtSite extends UndoSummary {
  /** What the site needs to work it out again, and to see that it is the same. */
  atSite: { number?: number; mark: string };
}

export interface CheckpointSummary extends Pick<Checkpoint, 'number' | 'kind' | 'at'> {
  /** Since the checkpoint that is listed before it. */
  changes: { added: number; removed: number; files: number };
}

/** Without a checkpoint's number it takes back the last turn, or the last undo, and keeps what has changed since. */
export async function planUndo(session: Session, env: Env, number?: number): Promise<Undo> {
  if (!session.site) return planUndoHere(session, env, number);
  return (await import('../site-work/undo.ts')).planRemoteUndo(session, env, number);
}

export async function planUndoHere(session: Session, env: Env, number?: number): Promise<UndoHere> {
  const store = await openSessionStore(session, env);
  await settle(session);
  await refuseUnderWay(store.repository, { exceptMerge: store.worktree !== undefined });
  const now = await withStoreLock(store, () => capture(store));
  const step = stepOf(session, store, now, number);
  const { before, after } = step;
  const { result, kept, overlaps } =
    number === undefined
      ? await revertStep(store, before, after, now)
      : { ...(await withLaterSyncs(store, before)), overlaps: [] };
  const restoresMerge = isSame(after, now) || before.merge?.merging !== after.merge?.merging;
  if (overlaps.length > 0 && !restoresMerge && (await readHead(store.repository)).merging) {
    throw new SandmuxError(
      `a merge that is under way in ${store.repository.checkout} has changed the same lines as the turn`,
      `Take back both with \`sandmux undo ${session.name} --to ${before.number}\`.`,
    );
  }
  const restoration = await planRestoration(store, now, result);
  return {
    ...{ store, target: before, restoration, files: filesOf(restoration), restoresMerge },
    ...{ kept: kept.map(readableName), overlaps: overlaps.map(readableName) },
    caution: switchCaution(store, step) ?? cautionFor(session, env),
  };
}

/** The files as they are go into a checkpoint first, so that the next undo brings them back. */
export async function applyUndo(session: Session, env: Env, undo: Undo): Promise<void> {
  if ('atSite' in undo) return (await import('../site-work/undo.ts')).applyRemoteUndo(session, env, undo);
  const { store, target, restoration } = undo;
  await withStoreLock(store, async (assertHeld) => {
    await refuseUnderWay(store.repository, { exceptMerge: store.worktree !== undefined });
    const now = await capture(store);
    if (!isSame(now, restoration.from)) {
      throw new SandmuxError('the files have changed since the undo was worked out', 'Nothing was undone. Try again.');
    }
    await addCheckpoint(store, isMidTurn(store) ? 'turn' : 'edits', now);
    assertHeld();
    await restore(store, restoration);
    if (undo.restoresMerge) await restoreMerge(store, target);
    await addCheckpoint(store, 'undo', await capture(store));
    // A turn that a killed supervisor left open is over now, and what changes next is the user's.
    if (!session.running) setMidTurn(store, false);
  });
  await refresh(session, env);
}

export function describeTarget({ target, kept }: Undo): string {
  const later = `, but for later changes to ${kept.length} ${kept.length === 1 ? 'file' : 'files'}`;
  return `checkpoint ${target.number}${kept.length > 0 ? later : ''}`;
}

/** What to tell the user before overlapping changes are taken back. */
export function describeOverlaps({ overlaps }: Undo): string {
  const more = overlaps.length > MOST_NAMED ? ` and ${overlaps.length - MOST_NAMED} more` : '';
  return `the same lines have been changed again since, in ${overlaps.slice(0, MOST_NAMED).join(', ')}${more}`;
}

export async function summariseCheckpoints(session: Session, env: Env): Promise<CheckpointSummary[]> {
  if (session.site) return (await import('../site-work/undo.ts')).readCheckpoints(session, env);
  const store = await openSessionStore(session, env);
  await settle(session);
  const checkpoints = listCheckpoints(store);
  const summaries: CheckpointSummary[] = [];
  for (const [index, { number, kind, at, tree }] of checkpoints.entries()) {
    const changes = totalOf(await changedFiles(store, { from: checkpoints[index - 1]?.tree ?? tree, to: tree }));
    summaries.push({ number, kind, at, changes });
  }
  return summaries;
}

function stepOf({ name }: Session, store: Store, now: Snapshot, number: number | undefined): Step {
  if (number === undefined) {
    const step = lastStep(store, now);
    if (step) return step;
    throw new SandmuxError(`${name} has changed nothing, so there is nothing to undo`);
  }
  const checkpoints = listCheckpoints(store);
  const at = checkpoints.findIndex((checkpoint) => checkpoint.number >= number);
  const [older, before] = [checkpoints[at - 1], checkpoints[at]];
  if (before?.number === number) return { before, after: now };
  if (older && before) {
    throw new UsageError(
      `${name} no longer has checkpoint ${number}, because old ones are thinned out`,
      `The nearest are ${older.number} and ${before.number}.`,
    );
  }
  throw new UsageError(`${name} has no checkpoint ${number}`, `See them with \`sandmux undo ${name} --list\`.`);
}

function switchCaution({ repository }: Store, { before, after }: Step): string | undefined {
  const [then, now] = [after.branch ?? before.branch, branchIn(repository)];
  if (then === undefined || then === now) return undefined;
  return `${repository.checkout} was on ${then} then, and is on ${now ?? 'no branch'} now`;
}

function cautionFor({ id, name, worktree, agent, state }: Session, env: Env): string | undefined {
  if (!worktree)
    return `${name} shares its checkout, so what you or another session changed meanwhile would be undone too`;
  const guest = listSessions(env).sessions.find(
    (other) => other.id !== id && !other.reviewOf && contains(worktree.path, other.dir),
  );
  if (guest) return `${name} shares its worktree with ${guest.name}, whose changes would be undone too`;
  return agent && ['working', 'waiting'].includes(state.status) ? `${name} is in the middle of a turn` : undefined;
}

/** Left open over files from before it, a merge of the base would be committed as a reversal of the base's work. */
async function restoreMerge({ repository, worktree }: Store, { merge }: Checkpoint): Promise<void> {
  if (!worktree) return;
  const head = await readHead(repository);
  const merging = merge?.head === head.commit ? merge?.merging : undefined;
  if (merging === head.merging) return;
  await repository.git.text(['reset', '-q', '--', '.']);
  setMerging(repository, merging);
}
