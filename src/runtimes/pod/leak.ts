import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { errorCode } from '../../base/errors.ts';

/** The rules answer at once. This is for a network that only drops. */
const PATIENCE_MS = 1000;
/** A new pod's IPv6 address is unusable for a second or two. This group is there at once, and never leaves the interface. */
const OWN_GROUP = 'ff01::1';

/**
 * Tries the firewall as the agent would meet it, and says how it fails, if it does. The probes go to the pod's own
 * addresses, which the rules treat as any other, so no packet leaves the pod even where there are no rules.
 */
export async function findLeak(): Promise<string | undefined> {
  const addresses = Object.entries(networkInterfaces()).flatMap(([device, all = []]) =>
    all.filter(({ internal }) => !internal).map((address) => ({ ...address, device })),
  );
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0), 'listening');
  const { port } = server.address() as AddressInfo;
  try {
    if (!(await connects('127.0.0.1', port))) return 'not even the loopback answers, so a refusal would prove nothing';
    const unproven = new Set(addresses.map(({ family }) => family));
    for (const { address: bare, family, scopeid, device } of addresses) {
      const address = scopeid ? `${bare}%${device}` : bare;
      if (await connects(address, port)) return `a TCP connection to the pod's address ${address} got through`;
      const target = family === 'IPv6' ? `${OWN_GROUP}%${device}` : address;
      const failure = await sendFailure(target, port);
      if (!failure) return `a UDP packet to the pod's address ${target} got through`;
      if (failure === 'EPERM') unproven.delete(family);
    }
    const [lacking] = addresses.length > 0 ? unproven : ['IP'];
    return lacking && `the pod has no ${lacking} address at which the rules could be tried`;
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
    const send = (): void => socket.send('', port, address, report);
    socket.on('error', report).bind(0, isIPv6(address) ? '::1' : undefined, send);
  }).finally(() => socket.close());
}
