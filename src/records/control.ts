import { connect as connectSocket } from 'node:net';
import { SandmuxError } from '../base/errors.ts';
import { onJson, sendJson } from '../base/json-lines.ts';
import { shortSocketPath } from '../base/socket-path.ts';
import type { ControlEvent, Reply, RequestName, Requests } from './requests.ts';
import type { Session } from './session.ts';

/** A connection to a session's supervisor. */
export interface Connection {
  request<Name extends RequestName>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>>;
  onEvent(listener: (event: ControlEvent) => void): void;
  /** Settles when the connection has ended, as it does the moment the supervisor dies. */
  closed: Promise<void>;
  close(): void;
}

export class NotRunningError extends SandmuxError {
  constructor(name: string) {
    super(`${name} is not running`, `Start it again with \`sandmux restart ${name}\`.`);
  }
}

/** Asks one thing of a running session. */
export async function request<Name extends RequestName>(
  session: Session,
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<ReturnType<Requests[Name]>> {
  const connection = await connect(session);
  try {
    return await connection.request(name, ...args);
  } finally {
    connection.close();
  }
}

export async function connect({ name, running, state }: Session): Promise<Connection> {
  if (!running || !state.socket) throw new NotRunningError(name);
  const socket = await open(state.socket).catch(() => Promise.reject(new NotRunningError(name)));
  const waiting = new Map<number, (reply?: Reply) => void>();
  const listeners: ((event: ControlEvent) => void)[] = [];
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  void closed.then(() => waiting.forEach((settle) => settle()));
  onJson<Reply | ControlEvent>(socket, (message) => {
    if ('event' in message) for (const listener of listeners) listener(message);
    else waiting.get(message.id)?.(message);
  });
  let lastId = 0;
  return {
    request: (requestName, ...args) =>
      new Promise((resolve, reject) => {
        if (socket.destroyed) return reject(new NotRunningError(name));
        const id = ++lastId;
        waiting.set(id, (reply) => {
          waiting.delete(id);
          if (!reply) reject(new NotRunningError(name));
          else if (reply.error) reject(new SandmuxError(reply.error.message, reply.error.cure));
          else resolve(reply.result as never);
        });
        // JSON would turn an optional argument that was left out into `null`.
        sendJson(socket, {
          id,
          name: requestName,
          args: args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1),
        });
      }),
    onEvent: (listener) => listeners.push(listener),
    closed,
    close: () => socket.destroy(),
  };
}

async function open(path: string): Promise<ReturnType<typeof connectSocket>> {
  const short = shortSocketPath(path);
  try {
    return await new Promise((resolve, reject) => {
      const socket = connectSocket(short.path, () => resolve(socket)).on('error', reject);
    });
  } finally {
    short.release();
  }
}
