import { findSession } from '../../records/list.ts';
import { readLogs } from '../../sessions/logs.ts';
import { type JsonOption, report } from '../output.ts';

export async function logs(name: string, options: JsonOption & { network?: boolean }): Promise<void> {
  const session = findSession(process.env, name);
  if (options.network) return (await import('../policy/network-log.ts')).printNetworkLog(session, options);
  const text = await readLogs(session, process.env);
  report(options, { session: session.name, text }, () => text.trimEnd());
}
