import { connect, isIP, type LookupFunction, type OnReadOpts, type Socket } from 'node:net';
import { errorCode } from '../../base/errors.ts';
import { describeTarget, formatTarget, type Target } from '../host.ts';
import type { ParentProxy, Traffic } from '../parent-proxy.ts';
import { Refusal } from '../refusal.ts';
import type { BufferBudget } from './read-buffers.ts';
import { Upstream } from './upstream.ts';

/** The way to a target that was allowed: the addresses that were checked, or the user's own proxy. */
export type Route = { addresses: string[] } | { parent: ParentProxy };

/** Starts to connect. `established` waits for the outcome. */
export function dial(target: Target, route: Route, traffic: Traffic, budget: BufferBudget): Upstream {
  if ('parent' in route) return new Upstream((onread) => toParent(route.parent, onread), budget, route.parent);
  const lookup: LookupFunction = (_name, _options, found) => {
    const checked = route.addresses.map((address) => ({ address, family: isIP(address) }));
    process.nextTick(found, null, checked);
  };
  const where = route.addresses.length === 1 ? { host: route.addresses[0] } : { host: target.host, lookup };
  const options = { ...where, port: target.port, autoSelectFamily: true, noDelay: true };
  return new Upstream((onread) => connect({ ...options, allowHalfOpen: traffic === 'tunnel', onread }), budget);
}

export async function established(upstream: Upstream, target: Target, traffic: Traffic): Promise<void> {
  const { socket, parent } = upstream;
  const failure = (why: string): Refusal => {
    const way = parent ? " through the user's own proxy" : '';
    return new Refusal(502, `sandmux could not reach ${describeTarget(target)}${way}: ${why}`);
  };
  const problem = await new Promise<string | void>((resolve) => {
    socket.once(parent?.tls ? 'secureConnect' : 'connect', () => resolve());
    socket.once('close', () => resolve(errorCode(socket.errored) ?? 'it did not answer'));
  });
  if (problem) throw failure(problem);
  if (!parent || traffic === 'http') return;
  const authority = formatTarget(target);
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${parent.headers}\r\n`);
  const status = /^HTTP\/1\.[01] (\d{3})/.exec((await upstream.readHead()) ?? '')?.[1];
  if (!status?.startsWith('2')) throw failure(status ? `it answered ${status}` : 'it did not answer');
  socket.allowHalfOpen = true;
}

function toParent({ host, port, tls }: ParentProxy, onread: OnReadOpts): Socket {
  const options = { host, port, noDelay: true, onread };
  if (!tls) return connect(options);
  // Loading TLS takes milliseconds that few sessions need to spend.
  return process.getBuiltinModule('node:tls').connect({ ...options, servername: isIP(host) ? undefined : host });
}
