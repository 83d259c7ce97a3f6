import { connect, isIP, type LookupFunction, type OnReadOpts, type Socket } from 'node:net';
import { errorCode } from '../../base/errors.ts';
import { describeTarget, formatTarget, type Target } from '../host.ts';
import type { Meter, NetworkLog } from '../log.ts';
import type { ParentProxy } from '../parent-proxy.ts';
import { Refusal } from '../refusal.ts';
import { formatHead } from './headers.ts';
import type { Upstream } from './upstream.ts';

/** The way to a target that was allowed: the addresses that were checked, or the user's own proxy. */
export type Route = { addresses: string[]; parent?: undefined } | { parent: ParentProxy };

export interface Dialling {
  log: NetworkLog;
  /** How long a client has to say where it wants to go, and a server to accept. */
  patienceMs?: number;
}

export const PATIENCE_MS = 30_000;

/** Starts to connect. `reach` waits for the outcome. */
export function dial(target: Target, route: Route, onread?: OnReadOpts): Socket {
  if (route.parent) return toParent(route.parent, onread);
  const lookup: LookupFunction = (_name, _options, found) => {
    const checked = route.addresses.map((address) => ({ address, family: isIP(address) }));
    process.nextTick(found, null, checked);
  };
  const where = route.addresses.length === 1 ? { host: route.addresses[0] } : { host: target.host, lookup };
  return connect({ ...where, port: target.port, autoSelectFamily: true, noDelay: true, onread });
}

/** Waits for a connection that was dialled and for its handshake, and logs how that went. */
export async function reach(
  socket: Socket,
  target: Target,
  route: Route,
  { log, patienceMs = PATIENCE_MS }: Dialling,
  handshake: () => Promise<void>,
): Promise<Meter> {
  const deadline = setTimeout(() => socket.destroy(), patienceMs).unref();
  try {
    await connected(
      socket.on('error', () => undefined),
      target,
      route,
    );
    await handshake();
    return log.record(target, 'allowed');
  } catch (error) {
    log.record(target, 'failed');
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}

function connected(socket: Socket, target: Target, route: Route): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(unreachable(target, route, errorCode(socket.errored)));
    socket.once('close', fail).once(route.parent?.tls ? 'secureConnect' : 'connect', () => {
      socket.off('close', fail);
      resolve();
    });
  });
}

export async function tunnelThroughParent(
  upstream: Pick<Upstream, 'socket' | 'readHead'>,
  target: Target,
  route: Route,
): Promise<void> {
  if (!route.parent) return;
  const authority = formatTarget(target);
  upstream.socket.write(formatHead(`CONNECT ${authority}`, ['Host', authority, ...route.parent.headers]));
  const status = /^HTTP\/1\.[01] (\d{3})/.exec((await upstream.readHead()) ?? '')?.[1];
  if (!status?.startsWith('2')) throw unreachable(target, route, status && `it answered ${status}`);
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
