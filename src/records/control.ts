import { connect as connectSocket } from 'node:net';
import { SandmuxError } from '../base/errors.ts';
import { onJson, sendJson, shortSocketPath } from '../base/sockets.ts';
import type { Call, ControlEvent, Reply, RequestName, Requests } from './requests.ts';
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
  constructor(name: string, what = 'is not running', cure = `Start it again with \`sandmux restart ${name}\`.`) {
    super(`${name} ${what}`, cure);
  }
}

/** What a queued session waits for. */
export function endOfQueue({ site, state }: Session): string {
  return site && !state.awaitsPlace ? `${site} has room for it (${state.progress})` : 'max_working has a place for it';
}

export class QueuedError extends NotRunningError {
  constructor(session: Session) {
    const { name } = session;
    const cure = `It starts when ${endOfQueue(session)}. \`sandmux wait ${name} --for working\` returns then.`;
    super(name, 'is queued, and has no sandbox yet', cure);
  }
}

export class UnresponsiveError extends SandmuxError {
  constructor({ name, state }: Session) {
    super(
      `the supervisor of ${name}, process ${state.supervisor?.pid}, does not answer`,
      `Try again in a moment. If it stays frozen, \`sandmux restart ${name}\` replaces it.`,
    );
  }
}

/** A request may take any time, as long as the supervisor answers one of this many pings in a row. */
const PING = { everyMs: 1000, patience: 7, patienceInWait: 11, patienceForNews: 2 };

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

/** Tells a session of a change that is on the disk already, and so reaches a frozen or ended one later. Returns whether it heard. */
export async function tell<Name extends 'queued' | 'renamed'>(
  session: Session,
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<boolean> {
  const connection = await connect(session, { patience: PING.patienceForNews }).catch(() => undefined);
  const heard = await connection?.request(name, ...args).then(
    () => true,
    () => false,
  );
  connection?.close();
  return heard ?? false;
}

/**
 * For a loop that waits on a session's record, which a frozen supervisor would never change. The returned function pings
 * in the background, and throws once the supervisor has been silent for somewhat longer than a request would bear.
 */
export function livenessChecker(): (session: Session) => void {
  let pinging = false;
  let nextAt = performance.now() + PING.everyMs;
  let failure: UnresponsiveError | undefined;
  const ping = async (session: Session): Promise<void> => {
    const connection = await connect(session, { background: true, patience: PING.patienceInWait });
    await connection.request('ping').finally(() => connection.close());
  };
  return (session) => {
    if (failure) throw failure;
    if (pinging || performance.now() < nextAt || !session.state.socket) return;
    pinging = true;
    void ping(session)
      .catch((error: unknown) => error instanceof UnresponsiveError && (failure = error))
      .finally(() => ([pinging, nextAt] = [false, performance.now() + PING.everyMs]));
  };
}

/** A connection in the `background` does not keep this process alive. */
export async function connect(
  session: Session,
  { background = false, patience = PING.patience } = {},
): Promise<Connection> {
  const { name, running, state } = session;
  if (state.queued) throw new QueuedError(session);
  if (!running || !state.socket) throw new NotRunningError(name);
  const socket = await open(state.socket).catch(() => Promise.reject(new NotRunningError(name)));
  if (background) socket.unref();
  const waiting = new Map<number, (outcome: Reply | Error) => void>();
  const listeners: ((event: ControlEvent) => void)[] = [];
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  void closed.then(() => waiting.forEach((settle) => settle(new NotRunningError(name))));
  let messages = 0;
  onJson<Reply | ControlEvent>(socket, (message) => {
    messages++;
    if ('event' in message) for (const listener of listeners) listener(message);
    else waiting.get(message.id)?.(message);
  });
  // Pings are counted rather than seconds, so that a stall of this process is not blamed on the supervisor.
  const watchForSilence = (onSilence: () => void): NodeJS.Timeout => {
    let [heard, missed] = [messages, 0];
    return setInterval(() => {
      [heard, missed] = [messages, messages === heard ? missed + 1 : 0];
      if (missed >= patience) onSilence();
      else sendJson(socket, { id: 0, name: 'ping', args: [] } satisfies Call);
    }, PING.everyMs).unref();
  };
  let lastId = 0;
  return {
    request: (requestName, ...args) =>
      new Promise((resolve, reject) => {
        if (socket.destroyed) return reject(new NotRunningError(name));
        const id = ++lastId;
        const settle = (outcome: Reply | Error): void => {
          clearInterval(pings);
          waiting.delete(id);
          if (outcome instanceof Error) reject(outcome);
          else if (outcome.error) reject(new SandmuxError(outcome.error.message, outcome.error.cure));
          else resolve(outcome.result as never);
        };
        const pings = watchForSilence(() => settle(new UnresponsiveError(session)));
        waiting.set(id, settle);
        sendJson(socket, {
          id,
          name: requestName,
          // JSON would turn an optional argument that was left out into `null`.
          args: args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1),
          expires: Date.now() + PING.everyMs * PING.patience,
        } satisfies Call);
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
