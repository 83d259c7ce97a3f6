import { formatTarget } from '../../network/host.ts';
import { type LogEntry, OTHER_HOSTS, readNetworkLog } from '../../network/log.ts';
import { findSession } from '../../records/list.ts';
import { filesDir } from '../../records/paths.ts';
import type { Session } from '../../records/session.ts';
import { withConversation } from '../../sessions/conversation.ts';
import { readLogs } from '../../sessions/logs.ts';
import { type JsonOption, note, report } from '../output.ts';
import { formatTable } from '../table.ts';

export async function logs(name: string, options: JsonOption & { network?: boolean; screen?: boolean }): Promise<void> {
  const session = findSession(process.env, name);
  if (options.network) return printNetworkLog(session, options);
  const screen = await readLogs(session, process.env);
  const text = options.screen ? screen : withConversation(screen, session, process.env);
  report(options, { session: session.name, text }, () => text.trimEnd());
}

const HEADINGS = ['HOST', 'OUTCOME', 'CONNECTIONS', 'BYTES SENT', 'BYTES RECEIVED', 'LAST'];

/** `logs NAME --network`: the hosts that the session's proxy allowed and refused. */
function printNetworkLog(session: Session, options: JsonOption): void {
  const entries = readNetworkLog(filesDir(process.env, session.id));
  if (entries.length === 0 && !options.json) {
    note(`nothing has gone through the proxy of ${session.name}. An open network and host ports are not logged.`);
  }
  report(options, entries, () => (entries.length > 0 ? formatTable([HEADINGS, ...entries.map(toRow)]) : ''));
}

function toRow(entry: LogEntry): string[] {
  const where = entry.host === OTHER_HOSTS ? entry.host : formatTarget(entry);
  const counts = [entry.connections, entry.bytesSent, entry.bytesReceived].map(String);
  return [where, entry.outcome, ...counts, entry.lastAt.replace(/\.\d+/, '')];
}
