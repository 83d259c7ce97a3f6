import type { Duplex } from 'node:stream';
import { Refusal } from '../refusal.ts';

/** The client left in the middle of a message. There is no one to answer. */
export class Hangup extends Error {}

const READ_AHEAD_BYTES = 64 * 1024;
const NOTHING: Buffer = Buffer.alloc(0);

/** Reads a client's stream piece by piece, however it is cut into chunks, and never far ahead of what is asked for. */
export class Reader {
  private buffered = NOTHING;
  private ended = false;
  private wake?: () => void;

  constructor(private readonly stream: Duplex) {
    stream.on('data', this.onData).once('end', this.onEnd).once('close', this.onEnd);
  }

  /** The next byte, without taking it. At the stream's end there is none. */
  async peek(): Promise<number | undefined> {
    while (this.buffered.length === 0 && !this.ended) await this.more();
    return this.buffered[0];
  }

  async exactly(count: number): Promise<Buffer> {
    while (this.buffered.length < count) await this.more();
    return this.take(count);
  }

  async atMost(count: number): Promise<Buffer> {
    while (this.buffered.length === 0) await this.more();
    return this.take(count);
  }

  /** The text before the delimiter. Both are taken. */
  async until(delimiter: string, limit: number): Promise<string> {
    for (let from = 0; ; await this.more()) {
      const at = this.buffered.indexOf(delimiter, from, 'latin1');
      if ((at < 0 ? this.buffered.length : at) > limit) throw new Refusal(400, 'sandmux: the request is too long');
      if (at >= 0) return this.take(at + delimiter.length).toString('latin1', 0, at);
      from = Math.max(0, this.buffered.length - delimiter.length);
    }
  }

  /** Stops reading, and gives what was read ahead. */
  release(): Buffer {
    this.stream.off('data', this.onData);
    return this.take(this.buffered.length);
  }

  private take(count: number): Buffer {
    const taken = this.buffered.subarray(0, count);
    this.buffered = count < this.buffered.length ? this.buffered.subarray(count) : NOTHING;
    return taken;
  }

  private more(): Promise<void> {
    if (this.ended) throw new Hangup();
    this.stream.resume();
    return new Promise((resolve) => (this.wake = resolve));
  }

  private readonly onData = (chunk: Buffer): void => {
    this.buffered = this.buffered.length === 0 ? chunk : Buffer.concat([this.buffered, chunk]);
    if (this.buffered.length > READ_AHEAD_BYTES) this.stream.pause();
    this.wake?.();
  };

  private readonly onEnd = (): void => {
    this.ended = true;
    this.wake?.();
  };
}
