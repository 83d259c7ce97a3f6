import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Target } from '../host.ts';
import type { Meter, NetworkLog } from '../log.ts';
import type { Traffic } from '../parent-proxy.ts';
import { connected, dial, type Route, tunnelThroughParent } from './dial.ts';
import { type BufferBudget, Upstream } from './upstream.ts';

export interface ProxyOptions {
  /** Gives the way to a target, or throws a `Refusal`. It may take its time, to ask the user. */
  admit(target: Target, traffic: Traffic): Promise<Route>;
  log: NetworkLog;
  /** How long a client has to say where it wants to go, and a server to accept. */
  patienceMs?: number;
}

const PATIENCE_MS = 30_000;

/** One connection from inside the sandbox, with the one to a server that it has at the moment. */
export class Client {
  /** Absent until a target has been admitted. */
  target?: Target;
  private server?: Socket;
  private deadline?: NodeJS.Timeout;

  constructor(
    readonly stream: Duplex,
    private readonly options: ProxyOptions,
    private readonly budget: BufferBudget,
  ) {
    stream.allowHalfOpen = true;
    this.setDeadline(stream);
    stream.once('close', () => {
      clearTimeout(this.deadline);
      this.server?.destroy();
      if (this.server) options.log.saveSoon();
    });
  }

  async admit(target: Target, traffic: Traffic): Promise<Route> {
    clearTimeout(this.deadline);
    this.server?.destroy();
    this.target = undefined;
    const route = await this.options.admit(target, traffic);
    if (this.stream.destroyed) throw new Error('the client has left');
    this.target = target;
    return route;
  }

  /** Joins the client to the target for good. `agreed` is said to the client first, and `opening` to the server. */
  async tunnel(target: Target, agreed: Buffer | string, opening?: Buffer): Promise<void> {
    const route = await this.admit(target, 'tunnel');
    const upstream = new Upstream((onread) => dial(target, route, onread), this.budget);
    const meter = await this.reach(target, route, upstream.socket, () => tunnelThroughParent(upstream, target, route));
    this.stream.write(agreed);
    if (opening) upstream.socket.write(opening, () => meter(opening.length, 0));
    upstream.relay(this.stream, meter);
  }

  /** Waits for a connection that was dialled, and logs how that went. */
  async reach(target: Target, route: Route, socket: Socket, handshake?: () => Promise<void>): Promise<Meter> {
    this.server = socket.on('error', () => undefined);
    this.setDeadline(socket);
    try {
      await connected(socket, target, route);
      await handshake?.();
    } catch (error) {
      this.options.log.record(target, 'failed');
      throw error;
    }
    clearTimeout(this.deadline);
    return this.options.log.record(target, 'allowed');
  }

  /** Sends a last answer. What the client still sends is read and dropped, or a reset could overtake the answer. */
  finish(answer: Buffer | string): void {
    this.server?.destroy();
    if (!this.stream.writable) return void this.stream.destroy();
    this.stream.removeAllListeners('data').on('data', () => undefined);
    this.stream.resume().end(answer);
    this.setDeadline(this.stream);
  }

  private setDeadline(slow: Duplex): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => slow.destroy(), this.options.patienceMs ?? PATIENCE_MS).unref();
  }
}
