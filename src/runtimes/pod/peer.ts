import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import type { Duplex } from 'node:stream';
import { connect, createServer, type Server, type TLSSocket } from 'node:tls';
import { SandmuxError } from '../../base/errors.ts';
import { PEER_PORT, PEER_WINDOW_SECONDS } from './firewall.ts';

// One connection from another pod's supervisor to this one's. The laptop gives both the key, which is used once.

const TLS = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', minVersion: 'TLSv1.2', maxVersion: 'TLSv1.2' } as const;
/** A cluster that enforces a NetworkPolicy may drop the attempt without a word. */
const CONNECT_MS = 2000;
const SILENCE_MS = 30_000;

let lastServer: Server | undefined;

/** Opens the firewall for a moment, tells `onOpen` the pod's address, and resolves with the first peer that has the key. */
export async function acceptPeer(key: string, onOpen: (address: string) => void, signal: AbortSignal): Promise<Duplex> {
  const own = Object.values(networkInterfaces()).flatMap((all = []) => all);
  const address = own.find(({ internal, scopeid }) => !internal && !scopeid)?.address;
  if (!address) throw new SandmuxError('the pod has no address');
  const windowMs = PEER_WINDOW_SECONDS * 1000;
  const server = createServer({ ...TLS, pskCallback: () => Buffer.from(key, 'hex'), handshakeTimeout: windowMs });
  lastServer?.close();
  lastServer = server;
  await once(server.listen(PEER_PORT), 'listening');
  // The port stays taken for as long as it is open.
  setTimeout(() => server.close(), windowMs + 1000).unref();
  const knocker = createSocket('udp4');
  await new Promise((resolve) => knocker.send('', PEER_PORT, '127.0.0.1', resolve));
  knocker.close();
  const given = AbortSignal.any([signal, AbortSignal.timeout(windowMs)]);
  const arrival = once(server.unref(), 'secureConnection', { signal: given });
  onOpen(address);
  return endOnSilence((await arrival)[0] as TLSSocket, SILENCE_MS);
}

export async function connectToPeer(address: string, key: string): Promise<Duplex> {
  const pskCallback = (): { psk: Buffer; identity: string } => ({ psk: Buffer.from(key, 'hex'), identity: 'sandmux' });
  // The key proves who it is. There is no certificate.
  const socket = connect({ ...TLS, host: address, port: PEER_PORT, pskCallback, checkServerIdentity: () => undefined });
  await once(endOnSilence(socket, CONNECT_MS), 'secureConnect');
  return socket.setTimeout(SILENCE_MS);
}

function endOnSilence(socket: TLSSocket, ms: number): TLSSocket {
  return socket
    .setTimeout(ms)
    .on('timeout', () => socket.destroy(new Error('the other pod is silent')))
    .on('error', () => undefined);
}
