import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { errorCode } from '../../../base/errors.ts';
import { OWN_HOSTS } from '../../../guest/proxy-names.ts';
import type { Destination } from '../../../network/broker/grants.ts';
import { cachingResolver } from '../../../network/gate.ts';
import { isLoopback } from '../../../network/host.ts';
import { NetworkLog } from '../../../network/log.ts';
import { parentProxies } from '../../../network/parent-proxy.ts';
import type { ProxyOptions } from '../../../network/proxy/client.ts';
import type { Opener } from '../../../network/proxy/opened.ts';
import { EgressProxy } from '../../../network/proxy/proxy.ts';
import { Refusal } from '../../../network/refusal.ts';
import { usualProxyVariables } from '../../../tools/entries/system.ts';
import type { Cleanup, Supervised } from '../../core/feature.ts';

/**
 * Brings the broker into a sandbox that shares the host's network, as a proxy that refuses no host. Every user of the
 * machine can connect to its port, so it takes a password that only this session has.
 */
export async function serveOpenNetwork(session: Supervised, opener: Opener, places: Destination[]): Promise<Cleanup> {
  const account = `sandmux:${randomBytes(16).toString('hex')}`;
  const expected = Buffer.from(`Basic ${btoa(account)}`);
  const proxy = new EgressProxy({
    opener,
    log: new NetworkLog(undefined),
    admit: admitAll(session),
    isAuthorized: (header) =>
      Buffer.byteLength(header) === expected.length && timingSafeEqual(Buffer.from(header), expected),
  });
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => proxy.accept(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server
    .on('error', () => undefined)
    .unref()
    .address() as AddressInfo;
  const direct = places.some(isLoopback) ? [] : OWN_HOSTS;
  Object.assign(session.plan.env, usualProxyVariables(`http://${account}@127.0.0.1:${port}`, direct));
  return () => {
    server.close();
    proxy.close();
  };
}

function admitAll({ env }: Supervised): ProxyOptions['admit'] {
  const [parentFor, resolve] = [parentProxies(env), cachingResolver()];
  return async (target, traffic) => {
    const parent = isLoopback(target) ? undefined : parentFor(target, traffic);
    if (parent) return { parent };
    const addresses = await resolve(target.host).catch((error: unknown) => {
      throw new Refusal(502, `sandmux could not resolve ${target.host}: ${errorCode(error)}`);
    });
    return { addresses };
  };
}
