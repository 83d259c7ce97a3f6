import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { readIfExists } from '../base/files.ts';
import { poll } from '../base/poll.ts';
import { request } from '../records/control.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';

/** The scrollback and the screen as plain text: the supervisor's, or what it saved when it ended. */
export async function readLogs(session: Session, env: Env): Promise<string> {
  try {
    return await request(session, 'logs');
  } catch {
    // It may be ending just now, with its last screen not yet saved.
    if (session.state.launched) await poll(() => !readSession(env, session.id)?.running, 2000);
    return readIfExists(join(filesDir(env, session.id), 'log.txt'))?.toString() ?? '';
  }
}
