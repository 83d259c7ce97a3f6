// The checkpoints are at the site, so an undo is worked out and done there.
import { array, enum as oneOf, int, object, optional, string, void as nothing } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { operation, sessionAt } from '../../sites/operation.ts';
import { text } from '../../sites/snapshot.ts';
import { applyUndo, type CheckpointSummary, planUndoHere, summariseCheckpoints } from '../review/undo.ts';
import type { UndoAtSite, UndoHere } from '../review/undo.ts';

export function planRemoteUndo(session: Session, env: Env, number?: number): Promise<UndoAtSite> {
  return callSite(env, session, planUndoAtSite, { number });
}

export function applyRemoteUndo(session: Session, env: Env, { atSite }: UndoAtSite): Promise<void> {
  return callSite(env, session, applyUndoAtSite, atSite);
}

export function readCheckpoints(session: Session, env: Env): Promise<CheckpointSummary[]> {
  return callSite(env, session, checkpointsAtSite, null);
}

const undo = object({
  ...{ target: object({ number: int() }), kept: array(text), overlaps: array(text), caution: optional(text) },
  files: array(object({ path: text, action: oneOf(['restore', 'delete', 'mode']) })),
  atSite: object({ number: optional(int()), mark: string() }),
});

export const planUndoAtSite = operation('plan-undo', undo, async ({ number }: { number?: number }, at) => {
  const planned = await planUndoHere(sessionAt(at), at.env, number);
  const { target, kept, overlaps, caution, files } = planned;
  return {
    target: { number: target.number },
    kept,
    overlaps,
    caution,
    files,
    atSite: { number, mark: markOf(planned) },
  };
});

export const applyUndoAtSite = operation('undo', nothing(), async ({ number, mark }: UndoAtSite['atSite'], at) => {
  const planned = await planUndoHere(sessionAt(at), at.env, number);
  if (markOf(planned) !== mark) {
    throw new SandmuxError('the files have changed since the undo was worked out', 'Nothing was undone. Try again.');
  }
  await applyUndo(sessionAt(at), at.env, planned);
});

const summary = object({
  ...{ number: int(), kind: oneOf(['start', 'turn', 'exit', 'edits', 'undo']), at: text },
  changes: object({ added: int(), removed: int(), files: int() }),
});

export const checkpointsAtSite = operation('checkpoints', array(summary), (_: null, at) =>
  summariseCheckpoints(sessionAt(at), at.env),
);

function markOf({ restoration: { from, to } }: UndoHere): string {
  return [from.tree, from.modes, to.tree, to.modes].join();
}
