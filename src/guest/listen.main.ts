// Runs in a bubblewrap sandbox's network, but outside its files and processes. It listens on the given ports and hands
// the listening sockets to the supervisor, which then accepts connections with nothing in between.
import { createServer } from 'node:net';
import type { ListenerMessage, ListenerRequest } from './listen-protocol.ts';
import { USUAL_PROXY_PORT } from './proxy-names.ts';

// Unasked, since nearly every launch wants it, and the plan may take longer than this.
const usual = handOver(USUAL_PROXY_PORT);

process.on('disconnect', () => process.exit());
process.on('message', (request: ListenerRequest) => {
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

function send(message: ListenerMessage, handle?: object): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, handle as undefined, undefined, resolve));
}
