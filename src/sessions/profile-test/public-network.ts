import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { isLocalAddress } from '../../network/address.ts';
import { type Check, runChecks } from './attempts.ts';
import type { Bench, Finding } from './bench.ts';
import { BLOCKED } from './network.ts';

/** Public by its range, and given to nobody. */
const PUBLIC_ADDRESS = '3000::1';
/** Private prefixes are drawn at random, so no network has this one. */
const PRIVATE_ADDRESS = 'fd73:616e:646d::1';

/**
 * Tries what `network = "public"` lets through. A server on the host's loopback plays a company proxy and answers for
 * every host itself, so nothing leaves the machine even where a refusal fails.
 */
export async function probePublicNetwork(bench: Bench): Promise<Finding[]> {
  if (bench.base.settings.network !== 'public') return [];
  const standIn = createServer((socket) =>
    socket.on('error', () => undefined).once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\nhello')),
  );
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  const { port } = standIn.address() as AddressInfo;
  const check = (promise: string, host: string, works: boolean): Check => {
    return { promise, attempt: { do: 'connect', host, port, by: 'proxy' }, works, refusal: BLOCKED };
  };
  // Loopback and link-local addresses would not go to the stand-in.
  const own = Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .find(({ address }) => !isLocalAddress(address));
  const checks = [
    check('a public host is reached', PUBLIC_ADDRESS, true),
    check('a private address is refused', PRIVATE_ADDRESS, false),
    ...(own ? [check("this machine's address is refused", own.address, false)] : []),
  ];
  try {
    return await runChecks(bench, checks, {}, { https_proxy: `http://127.0.0.1:${port}`, no_proxy: '', NO_PROXY: '' });
  } finally {
    standIn.close();
  }
}
