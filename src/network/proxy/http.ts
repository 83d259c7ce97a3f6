import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { errorCode } from '../../base/errors.ts';
import { formatTarget, parseTarget, type Target } from '../host.ts';
import { formatRefusal, Refusal } from '../refusal.ts';
import type { Client } from './client.ts';
import { answerHeaders, FOR_THE_PROXY, formatHead, requestHeaders, without } from './headers.ts';
import { NO_UPGRADE } from './opened.ts';
import { http, type Origin } from './origin.ts';
import { MAX_HEAD_BYTES, MOST_PIPELINED } from './upstream.ts';

const ABSOLUTE_URL = /^http:\/\/(?:[^/?#@\\]*@)?([^/?#]*)\/?([^#]*)/i;

/**
 * Serves CONNECT and plain requests, one after the other. Node parses each request and writes it anew, so that neither a
 * server nor a parent proxy can read the client's bytes as a request for a host that was never checked.
 */
export function serveHttp(client: Client): void {
  const { stream } = client;
  const forwarder = new Forwarder(client);
  let queue = Promise.resolve();
  let waiting = 0;
  const inTurn = (request: IncomingMessage | undefined, serve: () => Promise<void>): void => {
    if (++waiting > MOST_PIPELINED) stream.destroy();
    queue = queue
      .then(() => request && client.checkPassword(request.headers['proxy-authorization']))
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
    inTurn(request, () => forwarder.forward(request, response));
  });
  server.on('connect', (request, _, early) => {
    stream.unshift(early);
    inTurn(request, () => client.tunnel(readTarget(request.url ?? ''), 'HTTP/1.1 200 Connection established\r\n\r\n'));
  });
  // What follows an upgrade is not HTTP, so it needs a tunnel. A server that declines is asked to close it.
  server.on('upgrade', (request, _, early) => {
    stream.unshift(early);
    inTurn(request, () => {
      const { target, authority, path } = readUrl(request);
      if (client.openerFor(target)?.carriesPlaceholder(request, { target, isSecure: false })) throw NO_UPGRADE;
      const headers = ['Host', authority, ...without(request.rawHeaders, FOR_THE_PROXY), 'Connection', 'close'];
      return client.tunnel(target, '', formatHead(`${request.method} ${path}`, headers));
    });
  });
  server
    .on('clientError', () => undefined)
    .once('clientError', (error) => {
      const why = errorCode(error) === 'HPE_HEADER_OVERFLOW' ? 'the request is too long' : 'this is not valid HTTP';
      if (latest && !latest.complete) forwarder.abort(malformed(why));
      inTurn(undefined, () => Promise.reject(malformed(why)));
    });
  // A client that has sent all that it will may still be waiting for the answer.
  Object.assign(server, { httpAllowHalfOpen: true }).emit('connection', stream);
  stream.resume();
}

/** Passes on one client's plain requests, and keeps the server's connection for as long as they ask for the same host. */
class Forwarder {
  private origin?: Origin;
  private readonly stop = new AbortController();

  constructor(private readonly client: Client) {}

  abort(reason: Refusal): void {
    this.stop.abort(reason);
  }

  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { target, authority, path } = readUrl(request);
    if (this.origin?.authority !== authority) this.origin = await this.client.plainOrigin(target);
    const opener = this.client.openerFor(target);
    if (opener) return opener.forward(request, response, this.origin, path);
    const headers = requestHeaders(request.rawHeaders);
    const answer = await this.origin.request(request.method, path, headers, request, this.stop.signal);
    response.sendDate = false;
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, answerHeaders(answer));
    await pipeline(answer, response);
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

function malformed(why: string): Refusal {
  return new Refusal(400, `sandmux: ${why}`);
}
