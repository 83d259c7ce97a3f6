// Runs in a bubblewrap sandbox's network, but outside its files and processes. It listens on the given ports and hands
// the listening sockets to the supervisor, which then accepts connections with nothing in between.
import { connect, createServer } from 'node:net';
import type { DialRequest, ListenerMessage } from './listen-protocol.ts';

const send = (message: ListenerMessage, handle?: object, then?: () => void): void => {
  process.send?.(message, handle as undefined, undefined, then);
};

const ports = process.argv.slice(2).map(Number);
let handedOver = 0;
const announce = (): void => {
  if (handedOver === ports.length) send({ type: 'ready', pid: process.pid });
};

for (const port of ports) {
  const server = createServer().listen({ port, host: '127.0.0.1', backlog: 1024 }, () =>
    send({ type: 'listening', port }, server, () => {
      server.close();
      handedOver++;
      announce();
    }),
  );
}
announce();

// A dev server that listens on `localhost` may have taken either loopback address.
function dial(request: DialRequest, [host, ...others]: string[]): void {
  const socket = connect({ port: request.port, host }).pause();
  socket.once('connect', () => send({ type: 'dialled', id: request.id }, socket));
  socket.once('error', () => (others.length > 0 ? dial(request, others) : send({ type: 'dialled', id: request.id })));
}

process.on('message', (request: DialRequest) => dial(request, ['127.0.0.1', '::1']));
process.on('disconnect', () => process.exit());
