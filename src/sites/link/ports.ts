import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Env } from '../../base/env.ts';
import type { SessionState } from '../../records/session.ts';
import { PortForwarder } from '../../supervisor/features/egress/ports.ts';
import { changeState } from '../state.ts';
import type { Contact } from './contact.ts';
import { portAtSite } from './operations.ts';

/** A remote session's published ports, on this machine's loopback. */
export class Ports {
  private forwarder = new PortForwarder();
  private readonly listening = new Map<number, Promise<number>>();

  constructor(
    private readonly id: string,
    private readonly contact: Contact,
    private readonly env: Env,
  ) {}

  /** For the ports that the site reports. Only those that the user has asked for are opened, whatever it says. */
  follow(reported: number[], asked: number[] = []): Promise<SessionState['ports']> {
    const wanted = [...new Set(reported)].filter((port) => asked.includes(port) || this.listening.has(port));
    return Promise.all(wanted.map(async (sandbox) => ({ sandbox, host: await this.listen(sandbox) })));
  }

  /** For a port that the site has just published. Gives this machine's. */
  async publish(sandbox: number): Promise<number> {
    const host = await this.listen(sandbox);
    await changeState(this.env, this.id, ({ state }) => ({
      ports: [...state.ports.filter((port) => port.sandbox !== sandbox), { sandbox, host }],
    }));
    return host;
  }

  close(): void {
    this.forwarder.close();
    this.forwarder = new PortForwarder();
    this.listening.clear();
  }

  private listen(port: number): Promise<number> {
    const host = this.listening.get(port) ?? this.forwarder.publish(port, () => this.dial(port));
    this.listening.set(port, host);
    return host;
  }

  private dial(port: number): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      const stream = (bytes: Duplex): Promise<void> => (resolve(bytes), finished(bytes));
      this.contact.call(this.id, portAtSite, port, { stream }).catch(reject);
    });
  }
}
