import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { request } from '../records/control.ts';
import { recordFile } from '../records/paths.ts';
import { recordFormat, type Session } from '../records/session.ts';
import { writeRecord } from '../records/write.ts';
import { whileAwake } from './hibernation.ts';
import { withRecordsLock } from './names.ts';

/** Makes a port of a running session reachable on the host's loopback, now and after each restart. */
export async function publishPort(found: Session, port: number, env: Env): Promise<{ sandbox: number; host: number }> {
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    throw new UsageError(
      'that is not a port',
      "Give the sandbox's port, from 1 to 65535. The host's is chosen for you.",
    );
  }
  const host = await whileAwake(found, env, (session) => request(session, 'publish', port));
  await withRecordsLock(env, () => {
    const record = recordFormat.read(recordFile(env, found.id), () => undefined);
    const publish = [...new Set([...(record?.request.publish ?? []), port])];
    if (record) writeRecord(env, { ...record, request: { ...record.request, publish } });
  });
  return { sandbox: port, host };
}
