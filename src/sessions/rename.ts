import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { tell } from '../records/control.ts';
import type { Session } from '../records/session.ts';
import { showInWindowName } from '../records/window-name.ts';
import { writeRecord } from '../records/write.ts';
import { addToLog } from '../usage/log.ts';
import { checkName, withRecords } from './names.ts';

export async function renameSession(session: Session, name: string, env: Env): Promise<Session> {
  const renamed = await withRecords(env, (sessions) => {
    const current = sessions.find(({ id }) => id === session.id);
    if (!current) throw new SandmuxError(`${session.name} has been removed`, 'See `sandmux list`.');
    checkName(
      name,
      sessions.filter((other) => other !== current),
    );
    const { state, running, ...record } = current;
    writeRecord(env, { ...record, name });
    return { ...current, name };
  });
  if (renamed.site) return (await import('./sites/remote.ts')).passOnName(renamed, env);
  // A session that has ended has no window to rename.
  await tell(renamed, 'renamed', name);
  if (renamed.state.hibernated) {
    await showInWindowName(renamed);
    if (renamed.state.spent) addToLog(env, { id: renamed.id, name, project: renamed.project }, []);
  }
  return renamed;
}
