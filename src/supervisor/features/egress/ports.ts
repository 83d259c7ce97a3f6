import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type LookupFunction, type Server } from 'node:net';
import type { Duplex } from 'node:stream';

const MOST_CONNECTIONS = 1024;
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

/** A server on "localhost" may be listening on either loopback address. */
const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

/** Carries connections between the sandbox's loopback and the host's. */
export class PortForwarder {
  private readonly servers: Server[] = [];
  private readonly streams = new Set<Duplex>();

  toHost(port: number, inside: Duplex): void {
    if (!this.track(inside)) return;
    const options = { ...SOCKET_OPTIONS, host: 'localhost', port, lookup: bothLoopbacks, autoSelectFamily: true };
    splice(inside, connect(options));
  }

  /** Listens on the host's loopback, on this port if it can be had and else on a free one, which it returns. */
  async publish(port: number, dial: () => Promise<Duplex> | undefined): Promise<number> {
    const server = createServer(SOCKET_OPTIONS, async (outside) => {
      if (!this.track(outside)) return;
      const inside = await dial()?.catch(() => undefined);
      if (inside) splice(outside, inside);
      else outside.destroy();
    });
    const listen = (wanted: number): Promise<unknown> => once(server.listen(wanted, '127.0.0.1'), 'listening');
    await listen(port).catch(() => listen(0));
    // Running out of descriptors fails one connection, and must not end the session.
    this.servers.push(server.on('error', () => undefined).unref());
    return (server.address() as AddressInfo).port;
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const stream of this.streams) stream.destroy();
  }

  /** Takes charge of a stream, or ends it if there are too many. */
  private track(stream: Duplex): boolean {
    stream.on('error', () => stream.destroy()).once('close', () => this.streams.delete(stream));
    if (this.streams.size < MOST_CONNECTIONS) this.streams.add(stream);
    else stream.destroy();
    return !stream.destroyed;
  }
}

/** Joins two streams in both directions. An end is passed on as an end, and a failure of one ends the other. */
function splice(first: Duplex, second: Duplex): void {
  for (const [from, to] of [
    [first, second],
    [second, first],
  ] as const) {
    from.allowHalfOpen = true;
    from.on('error', () => to.destroy());
    // What the closed side sent may still be on its way out of the other.
    from.once('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
  if (first.destroyed) second.destroy();
}
