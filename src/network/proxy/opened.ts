import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { isLoopback, parseTarget, type Target } from '../host.ts';
import { formatRefusal, Refusal } from '../refusal.ts';
import type { Dialling, Route } from './dial.ts';
import { FOR_THE_PROXY, formatHead, without } from './headers.ts';
import { http, Origin } from './origin.ts';
import { MAX_HEAD_BYTES, MOST_PIPELINED } from './upstream.ts';

export type Way = Pick<Origin, 'target' | 'isSecure'>;

/** Reads and changes the requests to some hosts. All others are tunnelled untouched. */
export interface Opener {
  opens(target: Target): boolean;
  /** The certificate that the client is shown. */
  identityFor(host: string): SecureContext;
  /** The authorities by which the server is verified. */
  trust(): SecureContext;
  carriesPlaceholder(request: IncomingMessage, way: Way): boolean;
  forward(request: IncomingMessage, response: ServerResponse, origin: Origin, url: string): Promise<void>;
}

const TLS_HANDSHAKE = 0x16;

/** The one status on which Codex falls back to plain requests at once. */
export const NO_UPGRADE = new Refusal(426, 'sandmux lends secrets to plain requests only');

/** Serves a tunnel in place of its server, with TLS if the client begins with that. */
export async function serveOpened(
  tunnel: Duplex,
  { target, route }: { target: Target; route: Route },
  opener: Opener,
  dialling: Dialling,
): Promise<void> {
  const first = await peek(tunnel);
  const isSecure = first === TLS_HANDSHAKE;
  const stream = isSecure ? acceptTls(tunnel, opener, target) : tunnel;
  const origin = new Origin(target, route, dialling, isSecure ? opener.trust() : undefined);
  tunnel.once('close', () => origin.close());

  const server = http().createServer({ maxHeaderSize: MAX_HEAD_BYTES, keepAliveTimeout: 0 });
  let waiting = 0;
  server.on('request', async (request, response) => {
    if (++waiting > MOST_PIPELINED) return void tunnel.destroy();
    try {
      await opener.forward(request, response, origin, checkedUrl(request, origin));
    } catch (error) {
      if (error instanceof Refusal && !response.headersSent) refuse(response, error);
      else stream.destroy();
    }
    waiting--;
  });
  server.on('upgrade', (request, _, early) => {
    stream.unshift(early);
    upgrade(request, stream, origin, opener).catch((error: unknown) =>
      error instanceof Refusal ? stream.resume().end(formatRefusal(error)) : stream.destroy(),
    );
  });
  server.emit('connection', stream);
  stream.resume();
}

function peek(stream: Duplex): Promise<number | undefined> {
  return new Promise((resolve) => {
    stream.resume().once('data', (chunk: Buffer) => {
      stream.pause().unshift(chunk);
      resolve(chunk[0]);
    });
  });
}

function acceptTls(tunnel: Duplex, opener: Opener, { host }: Target): Duplex {
  const { TLSSocket } = process.getBuiltinModule('node:tls');
  const options = { isServer: true, secureContext: opener.identityFor(host), ALPNProtocols: ['http/1.1'] };
  const end = (): void => void tunnel.destroy();
  return new TLSSocket(tunnel, options).on('error', end).once('close', end);
}

/** A server with many sites goes by `Host`, which could otherwise lead a secret to another of them. */
function checkedUrl({ url = '', headers }: IncomingMessage, { target, isSecure, authority }: Origin): string {
  const named = parseTarget(headers.host ?? '', isSecure ? 443 : 80);
  const isSameHost = named && (named.host === target.host || (isLoopback(named) && isLoopback(target)));
  if (isSameHost && named.port === target.port && url.startsWith('/')) return url;
  throw new Refusal(421, `sandmux: this connection is only for paths of ${authority}`);
}

/** The broker cannot read what follows an upgrade, so only a connection that needs no secret gets one. */
async function upgrade(request: IncomingMessage, stream: Duplex, origin: Origin, opener: Opener): Promise<void> {
  const url = checkedUrl(request, origin);
  if (opener.carriesPlaceholder(request, origin)) throw NO_UPGRADE;
  const socket = await origin.connect(true);
  const headers = ['Host', origin.authority, ...without(request.rawHeaders, FOR_THE_PROXY)];
  socket.write(formatHead(`${request.method} ${url}`, headers));
  stream.pipe(socket.on('error', () => stream.destroy())).pipe(stream);
}

function refuse(response: ServerResponse, { status, message }: Refusal): void {
  response.writeHead(status, { 'Content-Type': 'text/plain', Connection: 'close' }).end(`${message}\n`);
}
