import { array, boolean, number, object, string, type ZodMiniType } from 'zod/mini';
import { branchIn, readHead } from '../core/head.ts';
import { entryAt } from '../core/small-file.ts';
import { capture, type Capture, isBorrowing, isSame, type Snapshot, stopBorrowing } from './capture.ts';
import { requestTidying, type Store, storeNote, withStoreLock } from './store.ts';
import { endsStep, thin } from './thinning.ts';

/** `edits` holds what changed outside any turn, and `undo` what an undo made of the files. */
export type CheckpointKind = 'start' | 'turn' | 'exit' | 'edits' | 'undo';

export interface Checkpoint extends Snapshot {
  /** Counts from 1. It stays the same when older ones are thinned out. */
  number: number;
  kind: CheckpointKind;
  at: string;
  /** The branch that was checked out, if any. */
  branch?: string;
  /** The merge that was under way in the session's worktree, which an undo must begin or end with the files. */
  merge?: { head?: string; merging?: string };
}

/** A turn or an undo. One that is still under way has no checkpoint at its end. */
export interface Step {
  before: Checkpoint;
  after: Snapshot & Partial<Checkpoint>;
}

const TIDY_EVERY = 10;

const checkpointsNote = storeNote(
  'checkpoints',
  () => array(object({ number: number(), kind: string(), at: string(), tree: string() })) as ZodMiniType<Checkpoint[]>,
);
const turnNote = storeNote('turn', () => boolean());

export function listCheckpoints(store: Pick<Store, 'dir'>): Checkpoint[] {
  return checkpointsNote.read(store.dir) ?? [];
}

/** Whether a turn has begun and has no checkpoint yet. It stays so if the supervisor is killed. */
export function isMidTurn(store: Pick<Store, 'dir'>): boolean {
  return turnNote.read(store.dir) ?? false;
}

export function setMidTurn(store: Store, midTurn: boolean): void {
  turnNote.write(store.dir, midTurn);
}

/** Adds a checkpoint, unless the files are as in the last one, or some changed after `unlessChangedAfter`. */
export function takeCheckpoint(store: Store, kind: CheckpointKind, unlessChangedAfter = Infinity): Promise<Capture> {
  return withStoreLock(store, async () => {
    const now = await capture(store);
    if (now.changedAt <= unlessChangedAfter) await addCheckpoint(store, kind, now);
    return now;
  });
}

/** Makes sure that the checkpoints need nothing of the repository. It does work only once for a store. */
export async function secureCheckpoints(store: Store): Promise<void> {
  if (isBorrowing(store)) await withStoreLock(store, () => stopBorrowing(store));
}

/** The caller holds the store's lock. */
export async function addCheckpoint(store: Store, kind: CheckpointKind, { tree, modes }: Snapshot): Promise<void> {
  const checkpoints = listCheckpoints(store);
  const last = checkpoints.at(-1);
  if (last && isSame(last, { tree, modes })) return;
  const isMerging = store.worktree && entryAt(`${store.repository.gitDir}/MERGE_HEAD`);
  const head = isMerging ? await readHead(store.repository) : undefined;
  const merge = head && { head: head.commit, merging: head.merging };
  const branch = branchIn(store.repository);
  const number = (last?.number ?? 0) + 1;
  const added = { number, kind, at: new Date().toISOString(), tree, modes, branch, merge };
  checkpointsNote.write(store.dir, thin([...checkpoints, added]));
  if (number % TIDY_EVERY === 0) requestTidying(store);
}

/**
 * The last turn, or undo, that changed anything. What has changed since the last checkpoint is a step of its own in the
 * middle of a turn, and where there is no other.
 */
export function lastStep(store: Store, now: Snapshot): Step | undefined {
  const checkpoints = listCheckpoints(store);
  const last = checkpoints.at(-1);
  const at = checkpoints.findLastIndex(endsStep);
  const [before, after] = [checkpoints[at - 1], checkpoints[at]];
  const step = before && after && { before, after };
  if (last && !isSame(last, now) && (isMidTurn(store) || !step)) return { before: last, after: now };
  return step;
}
