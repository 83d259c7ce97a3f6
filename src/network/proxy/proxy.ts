import type { Duplex } from 'node:stream';
import { isAddress, type Target } from '../host.ts';
import { Client, type ProxyOptions } from './client.ts';
import { serveHttp } from './http.ts';
import { serveSocks, SOCKS_VERSION } from './socks.ts';

const MOST_CONNECTIONS = 1024;

/** Speaks HTTP, CONNECT and SOCKS5 on whatever streams it is given. It listens nowhere itself. */
export class EgressProxy {
  private readonly clients = new Set<Client>();
  private readonly budget = { large: 16 };

  constructor(private readonly options: ProxyOptions) {}

  accept(stream: Duplex): void {
    const client = this.add(stream);
    if (!client) return;
    const leave = (): void => void stream.destroy();
    stream.once('end', leave).once('data', (first: Buffer) => {
      stream.off('end', leave).pause().unshift(first);
      (first[0] === SOCKS_VERSION ? serveSocks : serveHttp)(client);
    });
  }

  /** Takes a connection to a port of the host's loopback that the broker serves. */
  acceptOpened(stream: Duplex, target: Target): void {
    const route = { addresses: isAddress(target.host) ? [target.host] : ['127.0.0.1', '::1'] };
    this.add(stream)
      ?.open(target, route)
      .catch(() => stream.destroy());
  }

  /** Cuts the connections to targets that may no longer be reached. One that is being held gets its refusal. */
  disconnect(unwanted: (target: Target) => boolean): void {
    for (const client of this.clients) {
      if (client.target && unwanted(client.target)) client.stream.destroy();
    }
  }

  close(): void {
    for (const client of this.clients) client.stream.destroy();
  }

  private add(stream: Duplex): Client | undefined {
    stream.on('error', () => stream.destroy());
    if (stream.destroyed || !this.makeRoom()) return void stream.destroy();
    const client = new Client(stream, this.options, this.budget);
    this.clients.add(client);
    stream.once('close', () => this.clients.delete(client));
    return client;
  }

  /** At the limit, the oldest connection that has reached no server gives way to the new one. */
  private makeRoom(): boolean {
    if (this.clients.size < MOST_CONNECTIONS) return true;
    for (const client of this.clients) {
      if (client.target) continue;
      client.stream.destroy();
      return this.clients.delete(client);
    }
    return false;
  }
}
