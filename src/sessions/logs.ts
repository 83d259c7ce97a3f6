import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { readIfExists } from '../base/files.ts';
import { poll } from '../base/poll.ts';
import { type LogEntry, readNetworkLog } from '../network/log.ts';
import { request, UnresponsiveError } from '../records/control.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';

const SETUP_LINES = 20;

/** The scrollback and the screen as plain text: the supervisor's, or what it saved when it ended or hibernated. */
export async function readLogs(session: Session, env: Env): Promise<string> {
  if (session.site) return (await import('./sites/remote.ts')).readLogs(session, env);
  try {
    return await request(session, 'logs');
  } catch (error) {
    if (error instanceof UnresponsiveError) throw error;
    // It may be ending just now, with its last screen not yet saved.
    const isSaved = (now?: Session): boolean => !now?.running || now.state.socket === undefined || !now.state.launched;
    if (session.state.launched) await poll(() => isSaved(readSession(env, session.id)), 2000);
    return readIfExists(join(filesDir(env, session.id), 'log.txt'))?.toString() ?? '';
  }
}

export async function readLogsWithConversation(session: Session, env: Env): Promise<string> {
  if (session.site) return (await import('./sites/remote.ts')).readLogs(session, env, true);
  return (await import('./conversation.ts')).withConversation(await readLogs(session, env), session, env);
}

/** The hosts that the session's proxy has allowed and refused. */
export async function readHosts(session: Session, env: Env): Promise<LogEntry[]> {
  if (session.site) return (await import('./sites/remote.ts')).readHosts(session, env);
  return readNetworkLog(filesDir(env, session.id));
}

/** Why sandmux holds the session to have failed, and the cure. For a failed `setup`, the end of its output comes first. */
export async function describeFailure(session: Session, env: Env): Promise<string | undefined> {
  const { error, cure, inSetup } = session.state;
  if (!error) return undefined;
  const lines = inSetup ? (await readLogs(session, env)).trimEnd().split('\n') : [];
  const output = lines.filter((line) => !line.startsWith('sandmux: setup failed')).slice(-SETUP_LINES);
  return [error, ...output.map((line) => `| ${line}`), ...(cure ? [cure] : [])].join('\n');
}
