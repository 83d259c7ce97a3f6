import { createServer, type Socket } from 'node:net';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { onJson, sendJson, shortSocketPath } from '../../base/sockets.ts';
import type { Call, Reply, RequestName } from '../../records/requests.ts';
import type { Client } from './feature.ts';
import type { SupervisedSession } from './session.ts';

/** A client that has this much unread gets no more events, so a stuck dashboard cannot fill the supervisor's memory. */
const MAX_BACKLOG_BYTES = 1024 * 1024;
/** A supervisor that was frozen must not grant, long after, what its caller has reported as failed. */
const GRANTS: RequestName[] = ['answer', 'allow', 'continue', 'retry'];

/** Serves the session's requests until the process ends. Only the user can reach the socket, and no sandbox can. */
export function serveControl(session: SupervisedSession, path: string): Promise<void> {
  return new Promise((resolve, reject) => {
    createServer((socket) => serve(session, socket))
      .on('error', reject)
      .listen(shortSocketPath(path).path, resolve);
  });
}

function serve(session: SupervisedSession, socket: Socket): void {
  const client: Client = {
    send: (event) => (socket.writableLength < MAX_BACKLOG_BYTES ? sendJson(socket, event) : undefined),
    onClose: (listener) => socket.once('close', listener),
  };
  socket.on('error', () => undefined);
  onJson<Call>(socket, (call) => void answer(session, client, call).then((reply) => sendJson(socket, reply)));
}

async function answer(session: SupervisedSession, client: Client, { id, name, args, expires }: Call): Promise<Reply> {
  try {
    if (GRANTS.includes(name) && Date.now() > (expires ?? Infinity)) {
      throw new SandmuxError(`${session.name} got the request too late, and did not act on it`, 'Try again.');
    }
    const handler = session.handlers.get(name);
    if (!handler) {
      throw new SandmuxError(
        `${session.name} cannot do "${name}" now`,
        'It may be starting, or from an older sandmux.',
      );
    }
    return { id, result: await handler(client, ...(args as never[])) };
  } catch (error) {
    const known = error instanceof SandmuxError;
    return { id, error: known ? { message: error.message, cure: error.cure } : { message: describeError(error) } };
  }
}
