import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { boolean, type ZodMiniType } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { onJson, sendJson, shortSocketPath } from '../../base/sockets.ts';
import type { Call, ControlEvent, Reply, RequestName } from '../../records/requests.ts';
import { toFailure, unreadable } from '../errors.ts';
import { screenRows, text } from '../snapshot.ts';
import type { Contact } from './contact.ts';
import { controlAtSite, screenAtSite } from './operations.ts';
import type { Ports } from './ports.ts';

const AGAIN_MS = 1000;
const SELECTED_MS = 250;
const MAX_BACKLOG_BYTES = 1024 * 1024;

/** The results that are passed on. No other is: that of `enter`, for one, is a command to run. */
const RESULTS: Partial<Record<RequestName, ZodMiniType>> = { logs: text, screen: screenRows, interrupt: boolean() };

/** Serves a remote session's control socket as its supervisor would. Resolves with the function that closes it. */
export async function serveControl(path: string, id: string, contact: Contact, ports: Ports): Promise<() => void> {
  const clients = new Set<Socket>();
  const server = createServer((socket) => {
    const client = new Client(socket, id, contact, ports);
    clients.add(socket.on('error', () => undefined).once('close', () => clients.delete(socket)));
    onJson<Call>(socket, (call) => void client.answer(call).then((reply) => sendJson(socket, reply)));
  });
  const short = shortSocketPath(path);
  rmSync(path, { force: true });
  await once(server.listen(short.path), 'listening');
  server.on('error', () => undefined);
  return () => {
    server.close();
    short.release();
    // The reply to the request that has ended the session is still to be sent.
    setTimeout(() => clients.forEach((socket) => socket.end()), AGAIN_MS);
  };
}

class Client {
  private preview?: AbortController;

  constructor(
    private readonly socket: Socket,
    private readonly id: string,
    private readonly contact: Contact,
    private readonly ports: Ports,
  ) {
    socket.once('close', () => this.preview?.abort());
  }

  answer(call: Call): Promise<Reply> {
    return this.carryOut(call).then(
      (result) => ({ id: call.id, result }),
      (error: unknown) => ({ id: call.id, error: toFailure(error) }),
    );
  }

  /** The link answers pings itself: it fails a request when the site, or the supervisor there, falls silent. */
  private async carryOut({ name, args, expires }: Call): Promise<unknown> {
    if (name === 'ping' || name === 'dashboard') return undefined;
    if (name === 'watchScreen') return this.watchScreen(args[0] === true);
    if (name === 'enter') throw new SandmuxError(`that cannot be done in a session at ${this.contact.name}`);
    const connection = await this.contact.connect(this.id);
    const call = { name, args, expires: expires && connection.siteTime(expires) };
    const ask = (): Promise<unknown> => this.contact.call(this.id, controlAtSite, call);
    if (name === 'publish') return ask().then(() => this.ports.publish(args[0] as number));
    const result = await ask();
    const checked = RESULTS[name]?.safeParse(result);
    if (checked?.success === false) throw unreadable(this.contact.name, `an answer to "${name}"`);
    return checked?.data;
  }

  private watchScreen(isOn: boolean): void {
    this.preview?.abort();
    if (isOn) void this.feedScreen((this.preview = new AbortController()).signal);
  }

  private async feedScreen(signal: AbortSignal): Promise<void> {
    const onNote = (note: unknown): void => {
      const event: ControlEvent = { event: 'screen', rows: screenRows.parse(note) };
      if (this.socket.writableLength < MAX_BACKLOG_BYTES) sendJson(this.socket, event);
    };
    // Where each session has a connection of its own, moving down the list must not open one for every row.
    if (this.contact.connectsApart) await delay(SELECTED_MS);
    for (; !signal.aborted; await delay(AGAIN_MS)) {
      if (this.contact.problem) continue;
      await this.contact.call(this.id, screenAtSite, null, { onNote, signal }).catch(() => undefined);
    }
  }
}
