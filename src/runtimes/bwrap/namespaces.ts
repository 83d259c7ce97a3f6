import { closeSync, openSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import type { ListenerMessage } from '../../guest/listen-protocol.ts';
import type { SandboxSpec, StartOptions } from '../runtime.ts';
import type { Helper } from './helper.ts';
import { startFailure } from './requirements.ts';

interface OuterNamespaces {
  /** The options with which `nsenter` joins them. */
  nsenterArgs: string[];
  close(): void;
}

/**
 * Makes the user namespace that a sandbox is nested in and, unless the network is open, a network with only a loopback.
 * A helper holds them just until the supervisor has opened them. The outer user namespace is also what lets a shell
 * or the dialler join the sandbox later.
 */
export async function openOuterNamespaces(
  { process: helper, failure, servers: handedOver }: Helper,
  network: SandboxSpec['network'],
  onConnection: StartOptions['onConnection'],
): Promise<OuterNamespaces> {
  const servers: Server[] = [];
  const pid = await new Promise<number>((resolve, reject) => {
    helper.stdout?.once('data', (data: Buffer) => resolve(Number(data.toString())));
    void failure.then((output) => reject(startFailure(output)));
    if (helper.connected) helper.send({ type: 'listen', ports: network.bridgedPorts }, () => undefined);
    helper.on('message', (message: ListenerMessage) => message.type === 'ready' && resolve(message.pid));
  });
  for (const [port, server] of handedOver) {
    if (network.bridgedPorts.includes(port)) servers.push(accept(server, (socket) => onConnection(port, socket)));
    else server.close();
  }
  const kinds = network.mode === 'open' ? ['user'] : ['user', 'net'];
  const held = kinds.map((kind) => ({ kind, fd: openSync(`/proc/${pid}/ns/${kind}`, 'r') }));
  if (helper.connected) helper.disconnect();
  else helper.stdin?.destroy();

  return {
    nsenterArgs: ['--preserve-credentials', ...held.map(({ kind, fd }) => `--${kind}=/proc/${process.pid}/fd/${fd}`)],
    close() {
      for (const server of servers.splice(0)) server.close();
      for (const { fd } of held.splice(0)) closeSync(fd);
    },
  };
}

/** A server that arrives over IPC has default options, so its socket is moved to one that allows half-closing. */
function accept(received: Server, onSocket: (socket: Socket) => void): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, onSocket)
    .on('error', () => undefined)
    .listen(received);
}
