import { SandmuxError } from '../../base/errors.ts';
import { listSessions, toJson } from '../../records/list.ts';
import { attachSession } from '../../sessions/attach.ts';
import { longestWaiting } from '../../sessions/next.ts';
import { type JsonOption, report } from '../output.ts';

export async function next(options: JsonOption): Promise<void> {
  const session = longestWaiting(listSessions(process.env).sessions);
  if (!session) throw new SandmuxError('nothing waits for you');
  await attachSession(session, process.env);
  report(options, toJson(session), () => session.name);
}
