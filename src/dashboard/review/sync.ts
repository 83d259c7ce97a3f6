import { describeError, SandmuxError } from '../../base/errors.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { withBranch } from '../../sessions/review/merge.ts';
import { followMove } from '../../sessions/review/moved.ts';
import { describeSync, syncSession } from '../../sessions/review/sync.ts';
import type { MainScreen } from '../actions.ts';
import { counted, named } from '../board/labels.ts';
import { choose } from '../ui/dialogs.ts';

/** Brings the base into each session. Those that conflict stay as they are, and one question covers them all. */
export function sync(dashboard: MainScreen, sessions: Session[]): void {
  const { ui, board, launcher } = dashboard;
  const news = new Map<Session, string>();
  const failures: string[] = [];
  /** Gives those that conflict. */
  const syncEach = async (some: Session[], mend: boolean): Promise<Session[]> => {
    const conflicting: Session[] = [];
    for (const listed of some) {
      try {
        const session = withBranch(await followMove(findSession(ui.env, listed.id), ui.env));
        const result = await syncSession(session, launcher.caller, { mend });
        news.set(listed, describeSync(session, result));
        if (result.outcome === 'conflict') conflicting.push(listed);
      } catch (error) {
        news.delete(listed);
        failures.push(describeError(error));
      }
    }
    return conflicting;
  };
  board.clearMarks();
  dashboard.runInBackground(`Syncing ${named(sessions)}…`, async () => {
    const conflicting = await syncEach(sessions, false);
    const question = {
      title: `${named(conflicting)} could not be synced`,
      lines: conflicting.map((it) => news.get(it)),
    };
    const choices = [
      { keys: ['m'], label: 'have the agent mend it', value: true },
      { keys: ['Enter'], label: 'leave it', value: false },
    ];
    const mend = conflicting.length > 0 && (await choose(ui, question, choices));
    if (mend) await syncEach(conflicting, true);
    else for (const session of conflicting) news.delete(session);
    if (failures.length > 0) throw new SandmuxError([...news.values(), ...failures].join('\n'));
    if (sessions.length === 1) return [...news.values()];
    const synced = `Synced ${counted(sessions.length - conflicting.length, 'session')}.`;
    return [synced, mend && ` Asked ${named(conflicting)} to mend a conflict.`];
  });
}
