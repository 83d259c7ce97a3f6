import type { Duplex } from 'node:stream';
import type { Target } from '../host.ts';
import type { NetworkLog } from '../log.ts';
import type { Traffic } from '../parent-proxy.ts';
import { dial, established, type Route } from './dial.ts';
import type { BufferBudget } from './read-buffers.ts';
import { Hangup, Reader } from './reader.ts';
import type { Upstream } from './upstream.ts';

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
  readonly reader: Reader;
  /** Absent until a target has been admitted. */
  target?: Target;
  private upstream?: Upstream;
  private deadline?: NodeJS.Timeout;

  constructor(
    readonly stream: Duplex,
    private readonly options: ProxyOptions,
    private readonly budget: BufferBudget,
  ) {
    stream.allowHalfOpen = true;
    this.reader = new Reader(stream);
    this.setDeadline(stream);
    stream.once('close', () => {
      clearTimeout(this.deadline);
      this.upstream?.drop();
      if (this.upstream) options.log.saveSoon();
    });
  }

  connectedTo({ host, port }: Target): Upstream | undefined {
    return this.target?.host === host && this.target.port === port ? this.upstream : undefined;
  }

  async connect(target: Target, traffic: Traffic): Promise<Upstream> {
    clearTimeout(this.deadline);
    this.upstream?.drop();
    this.target = undefined;
    const route = await this.options.admit(target, traffic);
    if (this.stream.destroyed) throw new Hangup();
    const upstream = dial(target, route, traffic, this.budget);
    this.upstream = upstream;
    this.target = target;
    this.setDeadline(upstream.socket);
    try {
      await established(upstream, target, traffic);
    } catch (error) {
      this.options.log.record(target, 'failed');
      throw error;
    }
    clearTimeout(this.deadline);
    upstream.meter = this.options.log.record(target, 'allowed');
    return upstream;
  }

  /** The client will send no more, but may still be waiting for an answer. */
  endOfRequests(): void {
    if (this.upstream) this.upstream.socket.end();
    else this.stream.destroy();
  }

  /** Sends a last answer. What the client still sends is read and dropped, or a reset could overtake the answer. */
  finish(answer: Buffer | string): void {
    this.upstream?.drop();
    if (!this.stream.writable) return void this.stream.destroy();
    this.reader.release();
    this.stream.resume().end(answer);
    this.setDeadline(this.stream);
  }

  private setDeadline(slow: Duplex): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => slow.destroy(), this.options.patienceMs ?? PATIENCE_MS).unref();
  }
}
