import { formatTarget } from '../../network/host.ts';
import { type LogEntry, OTHER_HOSTS } from '../../network/log.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { readHosts, readLogs, readLogsWithConversation } from '../../sessions/logs.ts';
import { type JsonOption, note, report } from '../output.ts';
import { formatTable } from '../table.ts';

export async function logs(name: string, options: JsonOption & { network?: boolean; screen?: boolean }): Promise<void> {
  const session = findSession(process.env, name);
  if (options.network) return printNetworkLog(session, options);
  const text = await (options.screen ? readLogs : readLogsWithConversation)(session, process.env);
  report(options, { session: session.name, text }, () => text.trimEnd());
}

const HEADINGS = ['HOST', 'OUTCOME', 'CONNECTIONS', 'BYTES SENT', 'BYTES RECEIVED', 'LAST'];

/** `logs NAME --network`: the hosts that the session's proxy allowed and refused. */
async function printNetworkLog(session: Session, options: JsonOption): Promise<void> {
  const entries = await readHosts(session, process.env);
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
