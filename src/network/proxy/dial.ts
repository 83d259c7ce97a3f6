import { connect, isIP, type LookupFunction, type OnReadOpts, type Socket } from 'node:net';
import { errorCode } from '../../base/errors.ts';
import { describeTarget, formatTarget, type Target } from '../host.ts';
import type { ParentProxy } from '../parent-proxy.ts';
import { Refusal } from '../refusal.ts';
import type { Upstream } from './upstream.ts';

/** The way to a target that was allowed: the addresses that were checked, or the user's own proxy. */
export type Route = { addresses: string[]; parent?: undefined } | { parent: ParentProxy };

/** Starts to connect. `connected` waits for the outcome. */
export function dial(target: Target, route: Route, onread?: OnReadOpts): Socket {
  if (route.parent) return toParent(route.parent, onread);
  const lookup: LookupFunction = (_name, _options, found) => {
    const checked = route.addresses.map((address) => ({ address, family: isIP(address) }));
    process.nextTick(found, null, checked);
  };
  const where = route.addresses.length === 1 ? { host: route.addresses[0] } : { host: target.host, lookup };
  return connect({ ...where, port: target.port, autoSelectFamily: true, noDelay: true, onread });
}

export function connected(socket: Socket, target: Target, route: Route): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(unreachable(target, route, errorCode(socket.errored)));
    socket.once('close', fail).once(route.parent?.tls ? 'secureConnect' : 'connect', () => {
      socket.off('close', fail);
      resolve();
    });
  });
}

export async function tunnelThroughParent(upstream: Upstream, target: Target, route: Route): Promise<void> {
  if (!route.parent) return;
  const authority = formatTarget(target);
  upstream.socket.write(formatHead(`CONNECT ${authority}`, ['Host', authority, ...route.parent.headers]));
  const status = /^HTTP\/1\.[01] (\d{3})/.exec((await upstream.readHead()) ?? '')?.[1];
  if (!status?.startsWith('2')) throw unreachable(target, route, status && `it answered ${status}`);
}

/** `headers` has names and values by turns, as Node's `rawHeaders` does. */
export function formatHead(methodAndPath: string, headers: string[]): Buffer {
  const lines = headers.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `));
  return Buffer.from(`${methodAndPath} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
}

function unreachable(target: Target, { parent }: Route, why = 'it did not answer'): Refusal {
  const way = parent ? " through the user's own proxy" : '';
  return new Refusal(502, `sandmux could not reach ${describeTarget(target)}${way}: ${why}`);
}

function toParent({ host, port, tls }: ParentProxy, onread?: OnReadOpts): Socket {
  const options = { host, port, noDelay: true, onread };
  if (!tls) return connect(options);
  // Loading TLS takes milliseconds that few sessions need to spend.
  return process.getBuiltinModule('node:tls').connect({ ...options, servername: isIP(host) ? undefined : host });
}
