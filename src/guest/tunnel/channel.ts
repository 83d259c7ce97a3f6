import { Duplex } from 'node:stream';
import { Kind } from './frames.ts';

export const MAX_DATA = 64 * 1024;

/** What a channel needs of its tunnel. */
interface Wire {
  send(kind: Kind, body?: Buffer): void;
  /** Whether the tunnel takes more now. When it does again, it calls `flush` on its channels. */
  hasRoom(): boolean;
  /** How many unread bytes the other side, and this side, will hold for one channel. */
  sendWindow: number;
  receiveWindow: number;
}

/** One stream of a tunnel. It sends no more than its reader has room for, so a slow one holds up no other. */
export class Channel extends Duplex {
  private credit: number;
  private unacknowledged = 0;
  private pending: { data: Buffer; done: () => void } | undefined;
  private peerEnded = false;
  private peerClosed = false;

  constructor(private readonly wire: Wire) {
    super();
    this.credit = wire.sendWindow;
  }

  /** Tells the side that opened it that it leads somewhere. */
  accept(): void {
    this.wire.send(Kind.accept);
  }

  /** Takes a frame from the other side. It throws where that side breaks the rules. */
  receive(kind: number, body: Buffer): void {
    if (kind === Kind.data) this.receiveData(body);
    else if (kind === Kind.accept) this.emit('accept');
    else if (kind === Kind.end) this.receiveEnd();
    else if (kind === Kind.close) this.receiveClose();
    else if (kind === Kind.credit) this.receiveCredit(body.readUInt32BE());
    else throw new Error('a frame is of no known kind');
  }

  flush(): void {
    while (this.pending) {
      const { data, done } = this.pending;
      if (data.length === 0 || this.peerClosed) {
        this.pending = undefined;
        return done();
      }
      if (this.credit === 0 || !this.wire.hasRoom()) return;
      const part = data.subarray(0, Math.min(this.credit, MAX_DATA));
      this.credit -= part.length;
      this.pending.data = data.subarray(part.length);
      this.wire.send(Kind.data, part);
    }
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    this.pending = { data, done };
    this.flush();
  }

  override _final(done: () => void): void {
    if (!this.peerClosed) this.wire.send(Kind.end);
    done();
  }

  override _read(): void {
    if (this.unacknowledged < this.wire.receiveWindow / 4) return;
    const body = Buffer.allocUnsafe(4);
    body.writeUInt32BE(this.unacknowledged);
    this.unacknowledged = 0;
    this.wire.send(Kind.credit, body);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.peerClosed) this.wire.send(Kind.close);
    done(error);
  }

  private receiveData(body: Buffer): void {
    this.unacknowledged += body.length;
    if (this.peerEnded || this.unacknowledged > this.wire.receiveWindow) throw new Error('data came without credit');
    // A short slice would keep the whole of a long read alive while it waits.
    this.push(body.length < 4096 ? Buffer.from(body) : body);
  }

  private receiveEnd(): void {
    if (!this.peerEnded) this.push(null);
    this.peerEnded = true;
  }

  /** What has already arrived is still delivered, as a socket would. */
  private receiveClose(): void {
    if (this.peerClosed) return;
    this.peerClosed = true;
    this.flush();
    this.receiveEnd();
    if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
    // With nothing left in it, this lets the stream end although nobody reads.
    this.read(0);
  }

  private receiveCredit(amount: number): void {
    this.credit = Math.min(this.credit + amount, this.wire.sendWindow);
    this.flush();
  }
}
