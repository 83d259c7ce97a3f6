import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Channel } from '../tunnel/channel.ts';

const SOCKET = { allowHalfOpen: true, noDelay: true };

/** Carries each connection to this port of the loopback out through a channel of its own. */
export async function bridgePort(port: number, open: () => Channel): Promise<void> {
  const listen = (host: string): Promise<unknown> => {
    const server = createServer(SOCKET, (socket) => splice(socket, open()));
    // Running out of descriptors for a while must not end the session.
    server.on('error', () => undefined);
    return once(server.listen({ port, host, backlog: 1024 }), 'listening');
  };
  // `localhost` may mean either address, but not every kernel has the second.
  await Promise.all([listen('127.0.0.1'), listen('::1').catch(() => undefined)]);
}

/** Joins a channel to whatever listens on this port of the loopback, or closes it. */
export async function dialPort(port: number, channel: Channel): Promise<void> {
  const dial = async (host: string): Promise<Socket> => {
    const socket = connect({ ...SOCKET, port, host });
    await once(socket, 'connect');
    return socket;
  };
  const socket = await dial('127.0.0.1')
    .catch(() => dial('::1'))
    .catch(() => undefined);
  if (!socket || channel.destroyed) {
    socket?.destroy();
    channel.destroy();
    return;
  }
  channel.accept();
  splice(socket, channel);
}

function splice(socket: Socket, channel: Duplex): void {
  socket.pipe(channel).pipe(socket);
  socket.on('error', () => channel.destroy());
  socket.on('close', () => channel.end(() => channel.destroy()));
  channel.on('error', () => socket.destroy());
  channel.on('close', () => socket.destroySoon());
}
