// Runs in a bubblewrap sandbox's network, but outside its files and processes. It listens on the given ports and hands
// the listening sockets to the supervisor, which then accepts connections with nothing in between.
import { connect, createServer } from 'node:net';
import type { ListenerMessage, ListenerRequest } from './listen-protocol.ts';
import { USUAL_PROXY_PORT } from './proxy-names.ts';

// Unasked, since nearly every launch wants it, and the plan may take longer than this.
const usual = handOver(USUAL_PROXY_PORT);

process.on('disconnect', () => process.exit());
process.on('message', (request: ListenerRequest) => {
  if (request.type === 'dial') return dial(request, ['127.0.0.1', '::1']);
  const others = request.ports.filter((port) => port !== USUAL_PROXY_PORT).map(handOver);
  void Promise.all([usual, ...others]).then(() => send({ type: 'ready', pid: process.pid }));
});

/** It names no address: this network has only loopback ones, and naming one would load Node's resolver. */
async function handOver(port: number): Promise<void> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen({ port, backlog: 1024, exclusive: true }, resolve));
  await send({ type: 'listening', port }, server);
  server.close();
}

/** A dev server that listens on `localhost` may have taken either loopback address. */
function dial(request: { id: number; port: number }, [host, ...others]: string[]): void {
  const socket = connect({ port: request.port, host }).pause();
  socket.once('connect', () => send({ type: 'dialled', id: request.id }, socket));
  socket.once('error', () => (others.length > 0 ? dial(request, others) : send({ type: 'dialled', id: request.id })));
}

function send(message: ListenerMessage, handle?: object): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, handle as undefined, undefined, resolve));
}
