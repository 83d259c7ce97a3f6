// Runs in a bubblewrap sandbox's network, but outside its files and processes. It connects to ports there, and hands
// the sockets to the supervisor.
import { connect } from 'node:net';
import type { Dial } from './listen-protocol.ts';

process.on('disconnect', () => process.exit());
process.on('message', (request: Dial) => dial(request, ['127.0.0.1', '::1']));

/** A dev server that listens on `localhost` may have taken either loopback address. */
function dial(request: Dial, [host, ...others]: string[]): void {
  const socket = connect({ port: request.port, host }).pause();
  socket.once('connect', () => process.send?.(request, socket));
  socket.once('error', () => (others.length > 0 ? dial(request, others) : process.send?.(request)));
}
