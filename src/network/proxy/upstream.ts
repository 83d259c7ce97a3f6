import { type OnReadOpts, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Meter } from '../log.ts';
import type { ParentProxy } from '../parent-proxy.ts';
import { MAX_HEAD_BYTES } from './http-head.ts';
import { type BufferBudget, ReadBuffer } from './read-buffers.ts';

/** The proxy's connection to a server. What it receives goes to the client without a copy or an allocation. */
export class Upstream {
  readonly socket: Socket;
  meter: Meter = () => undefined;
  /** What arrived before there was a client to give it to. */
  private early = Buffer.alloc(0);
  /** Takes a chunk, and says whether to go on reading. */
  private consume = (chunk: Buffer): boolean => this.keep(chunk);
  /** Is shown the next chunk, or nothing if the connection closes first. */
  private watcher?: (chunk?: Buffer) => void;
  private client?: Duplex;

  constructor(
    open: (onread: OnReadOpts) => Socket,
    budget: BufferBudget,
    readonly parent?: ParentProxy,
  ) {
    const buffer = new ReadBuffer(budget);
    this.socket = open({ buffer: () => buffer.current, callback: (length) => this.receive(buffer.filled(length)) });
    this.socket.on('error', () => this.client?.destroy());
    this.socket.once('end', () => this.client?.end());
    this.socket.once('close', () => {
      buffer.release();
      this.watcher?.();
      // What was received may still be on its way out.
      const { client } = this;
      client?.end(() => client.destroy());
    });
  }

  /** The head of a parent proxy's answer, or nothing if it gives none. */
  async readHead(): Promise<string | undefined> {
    while (!this.early.includes('\r\n\r\n')) {
      if (this.early.length > MAX_HEAD_BYTES || !(await this.nextBytes())) return undefined;
    }
    const end = this.early.indexOf('\r\n\r\n');
    const head = this.early.toString('latin1', 0, end);
    this.early = this.early.subarray(end + 4);
    return head;
  }

  /** Whether the next answer agrees to an upgrade, after which the bytes are no longer HTTP. */
  async switchesProtocol(): Promise<boolean> {
    return (await this.nextBytes()) === 'HTTP/1.1 101';
  }

  /** Resolves when there is room for more. */
  async send(data: Buffer | string): Promise<void> {
    this.meter(data.length, 0);
    await new Promise<unknown>((resolve) => this.socket.write(data, 'latin1', resolve));
  }

  relayTo(client: Duplex): void {
    this.client = client;
    // Only a real socket is done with a chunk once it is written, and only a plain one stops reading when told to.
    const lend = client instanceof Socket && !this.parent?.tls;
    const written = (): void => void (client.writableLength === 0 && this.socket.resume());
    this.consume = (chunk) => {
      this.meter(0, chunk.length);
      client.write(lend ? chunk : Buffer.from(chunk), written);
      return client.writableLength === 0;
    };
    if (this.early.length > 0) this.consume(this.early);
    if (this.socket.readableEnded || this.socket.destroyed) client.end();
  }

  /** Passes on all that the client sends from now on, starting with what was read ahead. */
  relayFrom(client: Duplex, readAhead: Buffer): void {
    if (readAhead.length > 0) void this.send(readAhead);
    client.on('data', (chunk: Buffer) => this.meter(chunk.length, 0)).pipe(this.socket);
  }

  /** Closes the server's side and leaves the client's alone. */
  drop(): void {
    this.client = undefined;
    this.socket.destroy();
  }

  private receive(chunk: Buffer): boolean {
    this.watcher?.(chunk);
    return this.consume(chunk);
  }

  private keep(chunk: Buffer): boolean {
    this.early = Buffer.concat([this.early, chunk]);
    return this.early.length <= MAX_HEAD_BYTES;
  }

  /** The start of the next chunk, as long as the start of a status line. */
  private nextBytes(): Promise<string | undefined> {
    if (this.socket.destroyed) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.watcher = (chunk) => {
        this.watcher = undefined;
        resolve(chunk?.toString('latin1', 0, 'HTTP/1.1 101'.length));
      };
    });
  }
}
