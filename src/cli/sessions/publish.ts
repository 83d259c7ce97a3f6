import { findSession } from '../../records/list.ts';
import { publishPort } from '../../sessions/publish.ts';
import { type JsonOption, report } from '../output.ts';

export async function publish(name: string, port: string, options: JsonOption): Promise<void> {
  const session = findSession(process.env, name);
  const ports = await publishPort(session, /^\d+$/.test(port) ? Number(port) : NaN, process.env);
  report(options, { session: session.name, ...ports }, () => `http://localhost:${ports.host}`);
}
