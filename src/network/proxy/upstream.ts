import { type OnReadOpts, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Meter } from '../log.ts';

export const MAX_HEAD_BYTES = 64 * 1024;
/** Node sets no limit on requests that are sent ahead of their answers. */
export const MOST_PIPELINED = 32;
const SMALL_BYTES = 16 * 1024;
const LARGE_BYTES = 1024 * 1024;

/** How many more large buffers the tunnels of one proxy may hold. */
export interface BufferBudget {
  large: number;
}

/** A tunnel's connection to a server. What it receives goes to the client without a copy or an allocation. */
export class Upstream {
  readonly socket: Socket;
  /** What the socket reads into, again and again. A read that fills it is the sign of a download, and makes it large. */
  private buffer = Buffer.allocUnsafeSlow(SMALL_BYTES);
  /** What arrived before there was a client to give it to. */
  private early = Buffer.alloc(0);
  /** Takes a chunk, and says whether to go on reading. */
  private consume = (chunk: Buffer): boolean => {
    this.early = Buffer.concat([this.early, chunk]);
    this.wake?.();
    return this.early.length <= MAX_HEAD_BYTES;
  };
  private wake?: () => void;

  constructor(
    open: (onread: OnReadOpts) => Socket,
    private readonly budget: BufferBudget,
  ) {
    this.socket = open({ buffer: () => this.buffer, callback: (length) => this.consume(this.filled(length)) });
    this.socket.once('close', () => {
      if (this.buffer.length === LARGE_BYTES) budget.large += 1;
      this.wake?.();
    });
  }

  /** The head of a parent proxy's answer, or nothing if it gives none. */
  async readHead(): Promise<string | undefined> {
    while (!this.early.includes('\r\n\r\n')) {
      if (this.early.length > MAX_HEAD_BYTES || this.socket.destroyed) return undefined;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    const end = this.early.indexOf('\r\n\r\n');
    const head = this.early.toString('latin1', 0, end);
    this.early = this.early.subarray(end + 4);
    return head;
  }

  relay(client: Duplex, meter: Meter): void {
    const { socket } = this;
    socket.allowHalfOpen = true;
    // Only a real socket is done with a chunk once it is written, and only a plain one stops reading when told to.
    const lend = client instanceof Socket && !('encrypted' in socket);
    const written = (): void => void (client.writableLength === 0 && socket.resume());
    this.consume = (chunk) => {
      meter(0, chunk.length);
      client.write(lend ? chunk : Buffer.from(chunk), written);
      return client.writableLength === 0;
    };
    if (this.early.length > 0) this.consume(this.early);
    if (socket.readableEnded || socket.destroyed) client.end();
    socket.on('error', () => client.destroy()).once('end', () => client.end());
    // What was received may still be on its way out.
    socket.once('close', () => client.end(() => client.destroy()));
    client.on('data', (chunk: Buffer) => meter(chunk.length, 0)).pipe(socket);
  }

  /** The bytes that were just read. They last until the next read. */
  private filled(length: number): Buffer {
    const chunk = this.buffer.subarray(0, length);
    if (length === SMALL_BYTES && this.buffer.length === SMALL_BYTES && this.budget.large > 0) {
      this.budget.large -= 1;
      this.buffer = Buffer.allocUnsafeSlow(LARGE_BYTES);
    }
    return chunk;
  }
}
