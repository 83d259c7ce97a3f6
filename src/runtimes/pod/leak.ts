import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { errorCode } from '../../base/errors.ts';

/** The rules answer at once. This is for a network that only drops. */
const PATIENCE_MS = 1000;

/**
 * Tries the firewall as the agent would meet it, and says how it fails, if it does. The probes go to the pod's own
 * addresses, which the rules treat as any other, so no packet leaves the pod even where there are no rules.
 */
export async function findLeak(): Promise<string | undefined> {
  const addresses = Object.entries(networkInterfaces()).flatMap(([name, all = []]) =>
    all.filter(({ internal }) => !internal).map(({ address, scopeid }) => (scopeid ? `${address}%${name}` : address)),
  );
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0), 'listening');
  const { port } = server.address() as AddressInfo;
  try {
    if (!(await connects('127.0.0.1', port))) return 'not even the loopback answers, so a refusal would prove nothing';
    let refused = 0;
    for (const address of addresses) {
      if (await connects(address, port)) return `a TCP connection to the pod's address ${address} got through`;
      const failure = await sendFailure(address, port);
      if (!failure) return `a UDP packet to the pod's address ${address} got through`;
      if (failure === 'EPERM') refused++;
    }
    return refused > 0 ? undefined : 'the pod has no address at which the rules could be tried';
  } finally {
    server.close();
  }
}

function connects(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port, timeout: PATIENCE_MS });
  return new Promise<boolean>((resolve) => {
    socket.once('connect', () => resolve(true));
    for (const event of ['error', 'timeout']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

/** The kernel tells the sender of a packet that a rule has dropped it. */
function sendFailure(address: string, port: number): Promise<string | undefined> {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
  return new Promise<string | undefined>((resolve) => {
    const report = (error: Error | null): void => resolve(error ? (errorCode(error) ?? 'unknown') : undefined);
    socket.on('error', report).send('', port, address, report);
  }).finally(() => socket.close());
}
