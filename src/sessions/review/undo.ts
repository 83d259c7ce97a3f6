import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { capture, isSame, type Snapshot } from '../../git/capture.ts';
import { addCheckpoint, isMidTurn, lastStep, listCheckpoints, type Checkpoint } from '../../git/checkpoints.ts';
import { changedFiles, totalOf } from '../../git/diff.ts';
import { readHead, setMerging } from '../../git/head.ts';
import { filesOf, planRestoration, restore, type Restoration, type RestoredFile } from '../../git/restore.ts';
import { withStoreLock, type Store } from '../../git/store.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { openSessionStore, refresh, settle } from './open.ts';

/** An undo that can still be shown to the user or called off. */
export interface Undo {
  store: Store;
  target: Checkpoint;
  restoration: Restoration;
  files: RestoredFile[];
  /** Why the user must be asked first, if they must. */
  caution?: string;
}

export interface CheckpointSummary extends Pick<Checkpoint, 'number' | 'kind' | 'at'> {
  /** Since the checkpoint before it. */
  changes: { added: number; removed: number; files: number };
}

/** Without a checkpoint's number it goes back over the last turn, or the last undo. */
export async function planUndo(session: Session, env: Env, number?: number): Promise<Undo> {
  const store = await openSessionStore(session, env);
  await settle(session);
  const now = await withStoreLock(store, () => capture(store));
  const target = targetOf(session, store, now, number);
  const restoration = await planRestoration(store, now, target);
  return { store, target, restoration, files: filesOf(restoration), caution: cautionFor(session, env) };
}

/** The files as they are go into a checkpoint first, so that the next undo brings them back. */
export async function applyUndo(session: Session, env: Env, { store, target, restoration }: Undo): Promise<void> {
  await withStoreLock(store, async () => {
    const now = await capture(store);
    if (!isSame(now, restoration.from)) {
      throw new SandmuxError('the files have changed since the undo was worked out', 'Nothing was undone. Try again.');
    }
    await addCheckpoint(store, isMidTurn(store) ? 'turn' : 'edits', now);
    await restore(store, restoration);
    await restoreMerge(store, target);
    await addCheckpoint(store, 'undo', await capture(store));
  });
  await refresh(session, env);
}

export async function summariseCheckpoints(session: Session, env: Env): Promise<CheckpointSummary[]> {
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

function targetOf({ name }: Session, store: Store, now: Snapshot, number: number | undefined): Checkpoint {
  const checkpoints = listCheckpoints(store);
  const target = number === undefined ? lastStep(store, now)?.before : checkpoints[number - 1];
  if (target) return target;
  if (number === undefined) throw new SandmuxError(`${name} has changed nothing, so there is nothing to undo`);
  throw new UsageError(`${name} has no checkpoint ${number}`, `See them with \`sandmux undo ${name} --list\`.`);
}

function cautionFor({ id, name, worktree, agent, state }: Session, env: Env): string | undefined {
  if (!worktree) return `${name} shares its checkout, so some of these changes may be yours or another session's`;
  const guest = listSessions(env).sessions.find((other) => other.id !== id && contains(worktree.path, other.dir));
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
