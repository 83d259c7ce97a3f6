import { Duplex } from 'node:stream';
import { frameHeader, frameReader, Kind } from '../guest/tunnel/frames.ts';
import type { Failure } from './errors.ts';

// One call has one stream to itself, from the command through the link to the server. On it go a request, then
// messages and bytes in both directions, and last an outcome.

export const MAX_FRAME = 64 * 1024 * 1024;
export const Frame = { request: Kind.open, message: Kind.message, data: Kind.data, end: Kind.end, outcome: Kind.close };

export interface Request {
  name: string;
  site: string;
  id?: string;
  args: unknown;
}

export interface Message {
  progress?: string;
  note?: unknown;
}

export interface Outcome {
  result?: unknown;
  error?: Failure;
  /** The session as it was after the operation. The link stores it before the caller hears the result. */
  report?: unknown;
}

export function writeFrame(wire: Duplex, kind: Kind, body: Buffer, done?: () => void): void {
  wire.write(Buffer.concat([frameHeader(kind, 0, body.length), body]), done);
}

export function writeJson(wire: Duplex, kind: Kind, value: unknown): void {
  if (wire.writable) writeFrame(wire, kind, Buffer.from(JSON.stringify(value)));
}

/** A frame that is too long, or that the listener throws at, ends the stream. */
export function onFrames(wire: Duplex, listener: (kind: Kind, body: Buffer) => void): void {
  const read = frameReader(MAX_FRAME, ({ kind, body }) => listener(kind as Kind, body));
  wire.on('error', () => wire.destroy());
  wire.on('data', (chunk: Buffer) => {
    try {
      read(chunk);
    } catch {
      wire.destroy();
    }
  });
}

/** The bytes of a call. */
export class CallStream extends Duplex {
  private hasPeerEnded = false;

  constructor(private readonly wire: Duplex) {
    super();
    // A failure is also the call's, so nobody has to listen here.
    this.on('error', () => undefined);
  }

  /** Takes the frame if it is one of the stream's. */
  receive(kind: Kind, body: Buffer): boolean {
    if (kind === Frame.end) this.endInput();
    else if (kind !== Frame.data) return false;
    else if (!this.destroyed && !this.hasPeerEnded && !this.push(body)) this.wire.pause();
    return true;
  }

  endInput(): void {
    if (!this.hasPeerEnded) this.push(null);
    this.hasPeerEnded = true;
  }

  override _read(): void {
    this.wire.resume();
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    const part = data.subarray(0, MAX_FRAME);
    const next = (): void => (part.length < data.length ? this._write(data.subarray(part.length), '', done) : done());
    writeFrame(this.wire, Frame.data, part, next);
  }

  override _final(done: () => void): void {
    writeFrame(this.wire, Frame.end, Buffer.alloc(0), () => done());
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wire.resume();
    done(error);
  }
}
