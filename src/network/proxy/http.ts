import { once } from 'node:events';
import type { Agent, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { errorCode } from '../../base/errors.ts';
import { formatTarget, parseTarget, type Target } from '../host.ts';
import type { Meter } from '../log.ts';
import { Refusal } from '../refusal.ts';
import type { Client } from './client.ts';
import { dial, formatHead, type Route } from './dial.ts';
import { MAX_HEAD_BYTES } from './upstream.ts';

const ABSOLUTE_URL = /^http:\/\/(?:[^/?#@\\]*@)?([^/?#]*)\/?([^#]*)/i;
const FOR_THE_PROXY = /^(host|proxy-authorization|proxy-connection)$/i;
const HOP_BY_HOP = /^(connection|keep-alive|upgrade|expect)$/i;
/** Node sets no limit on requests that are sent ahead of their answers. */
const MOST_PIPELINED = 32;

/** Loaded at the first request, since it would cost every start some milliseconds. */
const http = (): typeof import('node:http') => process.getBuiltinModule('node:http');

/**
 * Serves CONNECT and plain requests, one after the other. Node parses each request and writes it anew, so that neither a
 * server nor a parent proxy can read the client's bytes as a request for a host that was never checked.
 */
export function serveHttp(client: Client): void {
  const { stream } = client;
  const forwarder = new Forwarder(client);
  let queue = Promise.resolve();
  let waiting = 0;
  const inTurn = (serve: () => Promise<void>): void => {
    if (++waiting > MOST_PIPELINED) stream.destroy();
    queue = queue
      .then(() => (stream.writable ? serve() : undefined))
      .catch((error: unknown) =>
        error instanceof Refusal ? client.finish(formatRefusal(error)) : void stream.destroy(),
      )
      .finally(() => waiting--);
  };
  const server = http().createServer({ maxHeaderSize: MAX_HEAD_BYTES, requireHostHeader: false, keepAliveTimeout: 0 });
  let latest: IncomingMessage | undefined;
  server.on('request', (request, response) => {
    latest = request;
    inTurn(() => forwarder.forward(request, response));
  });
  server.on('connect', ({ url = '' }, _, early) => {
    stream.unshift(early);
    inTurn(() => client.tunnel(readTarget(url), 'HTTP/1.1 200 Connection established\r\n\r\n'));
  });
  // What follows an upgrade is not HTTP, so it needs a tunnel. A server that declines is asked to close it.
  server.on('upgrade', (request, _, early) => {
    stream.unshift(early);
    inTurn(() => {
      const { target, authority, path } = readUrl(request);
      const headers = ['Host', authority, ...without(request.rawHeaders, FOR_THE_PROXY), 'Connection', 'close'];
      return client.tunnel(target, '', formatHead(`${request.method} ${path}`, headers));
    });
  });
  server
    .on('clientError', () => undefined)
    .once('clientError', (error) => {
      const why = errorCode(error) === 'HPE_HEADER_OVERFLOW' ? 'the request is too long' : 'this is not valid HTTP';
      if (latest && !latest.complete) forwarder.abort(malformed(why));
      inTurn(() => Promise.reject(malformed(why)));
    });
  // A client that has sent all that it will may still be waiting for the answer.
  Object.assign(server, { httpAllowHalfOpen: true }).emit('connection', stream);
  stream.resume();
}

/** Passes on one client's plain requests, and keeps the server's connection for as long as they ask for the same host. */
class Forwarder {
  private kept?: { authority: string; route: Route; agent: Agent };
  private readonly stop = new AbortController();
  private count = (): void => undefined;

  constructor(private readonly client: Client) {}

  abort(reason: Refusal): void {
    this.stop.abort(reason);
  }

  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { target, authority, path } = readUrl(request);
    if (this.kept?.authority !== authority) this.kept = { authority, ...(await this.admit(target)) };
    const { route, agent } = this.kept;
    const { signal } = this.stop;
    const outgoing = http().request({
      ...{ agent, signal, method: request.method, maxHeaderSize: MAX_HEAD_BYTES },
      path: route.parent ? `http://${authority}${path}` : path,
      headers: [
        'Host',
        authority,
        ...(route.parent?.headers ?? []),
        ...without(request.rawHeaders, FOR_THE_PROXY, HOP_BY_HOP),
      ],
    });
    request.pipe(outgoing.on('error', () => undefined));
    const [answer] = (await once(outgoing, 'response').catch((error: unknown) => {
      throw signal.reason ?? error;
    })) as [IncomingMessage];
    response.sendDate = false;
    response.writeHead(
      answer.statusCode ?? 502,
      answer.statusMessage,
      without(answer.rawHeaders, HOP_BY_HOP, /^transfer-encoding$/i),
    );
    await pipeline(answer.on('data', this.count), response).finally(this.count);
  }

  private async admit(target: Target): Promise<{ route: Route; agent: Agent }> {
    const route = await this.client.admit(target, 'http');
    const agent = new (http().Agent)({ keepAlive: true, maxSockets: 1 });
    const createConnection = (_: unknown, done: (error: unknown, socket?: unknown) => void): void => {
      const socket = dial(target, route);
      this.client.reach(target, route, socket).then((meter: Meter) => {
        let [sent, received] = [0, 0];
        this.count = () => {
          meter(socket.bytesWritten - sent, socket.bytesRead - received);
          [sent, received] = [socket.bytesWritten, socket.bytesRead];
        };
        done(null, socket.once('close', this.count));
      }, done);
    };
    return { route, agent: Object.assign(agent, { createConnection }) };
  }
}

/** `authority` names the host that is checked, whatever the client's own `Host` says. */
function readUrl({ url = '' }: IncomingMessage): { target: Target; authority: string; path: string } {
  const [, written, rest] = ABSOLUTE_URL.exec(url) ?? [];
  if (written === undefined) throw malformed('this is a proxy, so ask for a whole http:// URL, or use CONNECT');
  const target = readTarget(written, 80);
  return { target, authority: formatTarget(target).replace(/:80$/, ''), path: `/${rest}` };
}

function readTarget(authority: string, defaultPort?: number): Target {
  const target = parseTarget(authority, defaultPort);
  if (!target) throw malformed('the host or the port is malformed');
  return target;
}

function without(rawHeaders: string[], ...names: RegExp[]): string[] {
  return rawHeaders.filter((_, index) => !names.some((name) => name.test(rawHeaders[index - (index % 2)] ?? '')));
}

function malformed(why: string): Refusal {
  return new Refusal(400, `sandmux: ${why}`);
}

/** The message is the reason phrase too, since that is all that most clients show of a failed CONNECT. */
function formatRefusal({ status, message }: Refusal): string {
  const headers = `Content-Type: text/plain\r\nContent-Length: ${message.length + 1}\r\nConnection: close`;
  return `HTTP/1.1 ${status} ${message}\r\n${headers}\r\n\r\n${message}\n`;
}
