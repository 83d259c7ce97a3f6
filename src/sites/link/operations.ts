// What the link itself asks of a site, on behalf of a command or a published port.
import { once } from 'node:events';
import { connect as connectSocket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { unknown, void as nothing } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { connect, request } from '../../records/control.ts';
import type { Call } from '../../records/requests.ts';
import { type AnyOperation, operation, sessionAt } from '../operation.ts';

/** One request to the session's supervisor. `expires` is by the site's clock. */
export const controlAtSite = operation('control', unknown(), ({ name, args, expires }: Omit<Call, 'id'>, at) => {
  const session = sessionAt(at);
  // A link that stood still delivers what its caller has long reported as failed.
  if (Date.now() > (expires ?? Infinity)) {
    throw new SandmuxError(`${session.name} got the request too late, and did not act on it`, 'Try again.');
  }
  return request(session, name, ...(args as []));
});

/** Sends the screen's rows as a note whenever they change, until the caller hangs up or the supervisor ends. */
export const screenAtSite = operation('screen', nothing(), async (_: null, at) => {
  const connection = await connect(sessionAt(at));
  connection.onEvent(({ rows }) => at.note(rows));
  // Only a dashboard asks for this, and a pod has no other way to learn that one is open.
  connection.request('dashboard').catch(() => undefined);
  const ended = Promise.race([connection.closed, at.hungUp]);
  await connection
    .request('watchScreen', true)
    .then(() => ended)
    .finally(() => connection.close());
});

/** One connection to a published port of the sandbox. */
export const portAtSite = operation('port', nothing(), async (port: number, at) => {
  const published = sessionAt(at).state.ports.find(({ sandbox }) => sandbox === port);
  if (!published) throw new SandmuxError(`port ${port} is not published`);
  const socket = connectSocket({ host: '127.0.0.1', port: published.host, allowHalfOpen: true, noDelay: true });
  await once(socket, 'connect');
  await Promise.all([pipeline(at.stream, socket), pipeline(socket, at.stream)]);
});

export const linkOperations: AnyOperation[] = [controlAtSite, screenAtSite, portAtSite];
