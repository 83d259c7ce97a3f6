import { describeError } from '../../../base/errors.ts';
import {
  type CheckpointKind,
  isMidTurn,
  listCheckpoints,
  secureCheckpoints,
  setMidTurn,
  takeCheckpoint,
} from '../../../git/checkpoints/checkpoints.ts';
import { noteFirstStart } from '../../../git/checkpoints/history.ts';
import { openStore, type Store } from '../../../git/checkpoints/store.ts';
import { survey } from '../../../git/checkpoints/survey.ts';
import { tidyStore } from '../../../git/checkpoints/tidy.ts';
import { readableName } from '../../../git/core/run.ts';
import { neighboursOf } from '../../../records/neighbours.ts';
import type { Cleanup, Feature, Supervised } from '../../core/feature.ts';

/** A turn is noticed a little after it begins, so a change this recent may already be the agent's. */
const TURN_NOTICED_WITHIN_MS = 2000;
/** The clock that stamps files lags by up to a tick of the kernel. */
const FILE_CLOCK_LAG_MS = 20;
const SLOW_START_MS = 3000;
/** The files may change at any moment. If none does, the look after the turn brings these back. */
const UNKNOWN_IN_A_TURN = { check: undefined, merged: false };

/** Takes a checkpoint at the start, around each turn and at exit, and keeps how the session's work stands. */
export const checkpoints: Feature = async (session) => {
  const { plan, env } = session;
  try {
    if (plan.project.repository) return await watchTurns(session, await openStore(plan, plan.project.repository, env));
  } catch (error) {
    session.warn(`This session has no checkpoints: ${describeError(error)}`);
  }
  session.handle('refreshChanges', () => undefined);
  return undefined;
};

async function watchTurns(session: Supervised, store: Store): Promise<Cleanup> {
  const { plan, env } = session;
  const warn = warnOnce(session);
  const report = (error: unknown): void => warn(`The workspace could not be checkpointed: ${describeError(error)}`);
  const reportUntidy = (error: unknown): void => warn(`The checkpoints could not be packed: ${describeError(error)}`);
  // Two queues, so that a slow search for conflicts never makes a checkpoint late.
  const [saving, looking] = [queue(report), queue(report)];
  const showCheckpointing = checkpointingFlag(session);

  const save = async (kind: CheckpointKind, unlessChangedAfter?: number): Promise<void> => {
    const { leftOut } = await takeCheckpoint(store, kind, unlessChangedAfter);
    if (leftOut.length > 0) warn(leftOutWarning(leftOut));
  };
  const look = async (): Promise<void> => {
    await saving(() => undefined);
    void looking(async () => {
      const found = await survey(store, () => neighboursOf(env, plan.project.root, plan.id));
      // What changes beneath a throwaway copy is another's work, such as that of the author under review.
      if (plan.workspaceCopy && !plan.worktree) session.update({ branch: found.branch });
      else session.update(inTurn && plan.agent ? { ...found, ...UNKNOWN_IN_A_TURN } : found);
    });
    await looking(() => tidyStore(store).catch(reportUntidy));
  };
  const endTurn = (kind: CheckpointKind): Promise<void> => {
    const saved = saving(async () => {
      await save(kind);
      setMidTurn(store, false);
    });
    if (kind === 'turn') showCheckpointing(saved);
    return look();
  };

  const isNew = listCheckpoints(store).length === 0;
  const slowStart = setTimeout(() => session.update({ progress: 'Taking the first checkpoint…' }), SLOW_START_MS);
  await save(isMidTurn(store) ? 'exit' : 'start').finally(() => clearTimeout(slowStart));
  // An agent changes nothing before its first prompt, but any other command is at work from its start.
  let inTurn = plan.agent === null;
  setMidTurn(store, inTurn);
  const afterStart = (): void => {
    if (isNew) void saving(() => noteFirstStart(store));
    void saving(() => secureCheckpoints(store));
    void look();
  };
  if (session.sandbox) afterStart();
  else session.events.once('started', afterStart);
  const turnStart = watchPrompts(session);
  session.events.on('status', (status) => {
    if (status === 'working' && !inTurn) {
      inTurn = true;
      session.update(UNKNOWN_IN_A_TURN);
      const beforeTheTurn = turnStart();
      void saving(() => {
        setMidTurn(store, true);
        return save('edits', beforeTheTurn);
      });
    } else if (status === 'idle' || (status === 'waiting' && session.state.failedTurn)) {
      void endTurn(inTurn || plan.agent === null ? 'turn' : 'edits');
      inTurn = false;
    }
  });
  session.handle('refreshChanges', look);
  return () => endTurn(inTurn || plan.agent === null ? 'exit' : 'edits');
}

/** Returns a function that gives the earliest time at which a turn that is noticed now can have begun. */
function watchPrompts({ events }: Supervised): () => number {
  let prompts: number[] = [];
  const recent = (): number[] => prompts.filter((at) => at > Date.now() - TURN_NOTICED_WITHIN_MS);
  const note = (): void => void (prompts = [...recent(), Date.now()]);
  events.on('prompted', note);
  events.on('input', (data) => data.includes('\r') && note());
  events.on('status', (status) => status === 'idle' && (prompts = []));
  return () => (recent()[0] ?? Date.now() - TURN_NOTICED_WITHIN_MS) - FILE_CLOCK_LAG_MS;
}

/** Returns a function that keeps `checkpointing` in the state until the latest checkpoint given to it is done. */
function checkpointingFlag(session: Supervised): (saved: Promise<void>) => void {
  let latest: Promise<void>;
  return (saved) => {
    latest = saved;
    session.update({ checkpointing: true });
    void saved.then(() => latest === saved && session.update({ checkpointing: undefined }));
  };
}

/** Runs each piece of work after those before it. */
function queue(report: (error: unknown) => void): (work: () => unknown) => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  return async (work) => {
    await (last = last.then(work).catch(report));
  };
}

function warnOnce(session: Supervised): (text: string) => void {
  return (text) => {
    if (!session.state.warnings.includes(text)) session.warn(text);
  };
}

function leftOutWarning(rawNames: string[]): string {
  const names = rawNames.slice(0, 3).map(readableName).join(', ') + (rawNames.length > 3 ? ' and more' : '');
  return `Checkpoints leave out ${names}: a nested repository, an unreadable file or one over 512 MB cannot be undone.`;
}
