import type { Duplex } from 'node:stream';
import type { Target } from '../host.ts';
import type { Traffic } from '../parent-proxy.ts';
import { Refusal } from '../refusal.ts';
import { dial, type Dialling, PATIENCE_MS, reach, type Route, tunnelThroughParent } from './dial.ts';
import { type Opener, serveOpened } from './opened.ts';
import { Origin } from './origin.ts';
import { type BufferBudget, Upstream } from './upstream.ts';

export interface ProxyOptions extends Dialling {
  /** Gives the way to a target, or throws a `Refusal`. It may take its time, to ask the user. */
  admit(target: Target, traffic: Traffic): Promise<Route>;
  opener?: Opener;
  /** Checks `Proxy-Authorization`, for a proxy that others than the sandbox can connect to. */
  isAuthorized?(header: string): boolean;
}

/** One connection from inside the sandbox, with the one to a server that it has at the moment. */
export class Client {
  /** Absent until a target has been admitted. */
  target?: Target;
  private leaveServer?: () => void;
  private deadline?: NodeJS.Timeout;

  constructor(
    readonly stream: Duplex,
    private readonly options: ProxyOptions,
    private readonly budget: BufferBudget,
  ) {
    stream.allowHalfOpen = true;
    this.setDeadline();
    stream.once('close', () => {
      clearTimeout(this.deadline);
      this.leaveServer?.();
      if (this.leaveServer) options.log.saveSoon();
    });
  }

  checkPassword(header = ''): void {
    if (this.options.isAuthorized?.(header) === false) throw new Refusal(407, "sandmux: this is one session's proxy");
  }

  openerFor(target: Target): Opener | undefined {
    return this.options.opener?.opens(target) ? this.options.opener : undefined;
  }

  async plainOrigin(target: Target): Promise<Origin> {
    const origin = new Origin(target, await this.admit(target, 'http'), this.options);
    this.leaveServer = () => origin.close();
    return origin;
  }

  /** Joins the client to the target for good. `agreed` is said to the client first, and `opening` to the server. */
  async tunnel(target: Target, agreed: Buffer | string, opening?: Buffer): Promise<void> {
    const route = await this.admit(target, 'tunnel');
    if (this.openerFor(target) && !opening) {
      this.stream.write(agreed);
      return this.open(target, route);
    }
    const upstream = new Upstream((onread) => dial(target, route, onread), this.budget);
    const { socket } = upstream;
    this.leaveServer = () => socket.destroy();
    const meter = await reach(socket, target, route, this.options, () => tunnelThroughParent(upstream, target, route));
    this.stream.write(agreed);
    if (opening) socket.write(opening, () => meter(opening.length, 0));
    upstream.relay(this.stream, meter);
  }

  /** Hands the connection to the opener for good. */
  async open(target: Target, route: Route): Promise<void> {
    const opener = this.openerFor(target);
    if (!opener) throw new Error('nothing opens this target');
    clearTimeout(this.deadline);
    this.target = target;
    this.stream.allowHalfOpen = false;
    await serveOpened(this.stream, { target, route }, opener, this.options);
  }

  /** Sends a last answer. What the client still sends is read and dropped, or a reset could overtake the answer. */
  finish(answer: Buffer | string): void {
    this.leaveServer?.();
    if (!this.stream.writable) return void this.stream.destroy();
    this.stream.removeAllListeners('data').on('data', () => undefined);
    this.stream.resume().end(answer);
    this.setDeadline();
  }

  private async admit(target: Target, traffic: Traffic): Promise<Route> {
    clearTimeout(this.deadline);
    this.leaveServer?.();
    this.target = undefined;
    const route = await this.options.admit(target, traffic);
    if (this.stream.destroyed) throw new Error('the client has left');
    this.target = target;
    return route;
  }

  private setDeadline(): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.stream.destroy(), this.options.patienceMs ?? PATIENCE_MS).unref();
  }
}
