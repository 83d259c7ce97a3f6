import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { Channel, MAX_DATA } from './channel.ts';
import { type Frame, frameHeader, frameReader, Kind } from './frames.ts';

/** What a channel leads to: a port of the sandbox's loopback, one of the command's streams, or a call to a site. */
type Target = number | 'stdin' | 'stdout' | 'stderr' | 'call';

interface Events<Incoming> {
  message: [message: Incoming];
  channel: [target: unknown, channel: Channel];
  close: [];
}

// The host does not trust the guest, so what the guest can make it hold is small. The guest's frames have room for an
// environment and a command line.
const SIDES = {
  host: { firstChannel: 1, maxFrame: MAX_DATA, receiveWindow: 256 * 1024, sendWindow: 1024 * 1024 },
  guest: { firstChannel: 2, maxFrame: 64 * 1024 * 1024, receiveWindow: 1024 * 1024, sendWindow: 256 * 1024 },
  laptop: { firstChannel: 1, maxFrame: MAX_DATA, receiveWindow: 512 * 1024, sendWindow: 512 * 1024 },
  site: { firstChannel: 2, maxFrame: MAX_DATA, receiveWindow: 512 * 1024, sendWindow: 512 * 1024 },
};
const MAX_CHANNELS = 1024;
const BACKLOG = { full: 1024 * 1024, broken: 2 * 1024 * 1024 };
const EMPTY = Buffer.alloc(0);

/**
 * Messages and any number of streams over one pair of pipes. It closes at the first thing that it cannot read. Node's
 * `http2` would do the same work, but slows each start; see docs/performance.md.
 */
export class Tunnel<Incoming, Outgoing> extends EventEmitter<Events<Incoming>> {
  closed = false;
  private readonly channels = new Map<number, Channel>();
  private readonly side: (typeof SIDES)['host'];
  private nextChannel: number;

  constructor(
    side: keyof typeof SIDES,
    input: Readable,
    private readonly output: Writable,
  ) {
    super();
    this.side = SIDES[side];
    this.nextChannel = this.side.firstChannel;
    const read = frameReader(this.side.maxFrame, (frame) => this.receive(frame));
    input.on('data', (chunk: Buffer) => {
      try {
        if (!this.closed) read(chunk);
      } catch {
        this.close();
      }
    });
    for (const event of ['end', 'close', 'error']) input.on(event, () => this.close());
    // What the other side wrote before it stopped reading is still to come.
    output.on('error', () => undefined);
    output.on('drain', () => this.channels.forEach((channel) => channel.flush()));
  }

  send(message: Outgoing): void {
    this.write(Kind.message, 0, Buffer.from(JSON.stringify(message)));
  }

  open(target: Target): Channel {
    const id = this.nextChannel;
    this.nextChannel = (id + 2) % 2 ** 32;
    const channel = this.add(id);
    this.write(Kind.open, id, Buffer.from(JSON.stringify(target)));
    if (this.closed) channel.destroy();
    return channel;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.output.end();
    this.channels.forEach((channel) => channel.receive(Kind.close, EMPTY));
    this.emit('close');
  }

  private receive({ kind, channel: id, body }: Frame): void {
    if (this.closed) return;
    if (kind === Kind.message) this.emit('message', JSON.parse(body.toString()));
    else if (kind !== Kind.open) this.channels.get(id)?.receive(kind, body);
    else if (this.channels.has(id) || id % 2 === this.nextChannel % 2) throw new Error('a channel was opened twice');
    else if (this.channels.size >= MAX_CHANNELS) this.write(Kind.close, id);
    else this.emit('channel', JSON.parse(body.toString()), this.add(id));
  }

  private add(id: number): Channel {
    const channel = new Channel({
      send: (kind, body) => this.write(kind, id, body),
      hasRoom: () => this.output.writableLength < BACKLOG.full,
      sendWindow: this.side.sendWindow,
      receiveWindow: this.side.receiveWindow,
    });
    this.channels.set(id, channel);
    return channel.once('close', () => this.channels.delete(id));
  }

  private write(kind: Kind, id: number, body: Buffer = EMPTY): void {
    if (this.closed) return;
    // Data waits for room, so only a side that asks for answers and never reads them gets this far.
    if (kind !== Kind.data && this.output.writableLength > BACKLOG.broken) return this.close();
    if (this.output.writableCorked === 0) {
      this.output.cork();
      process.nextTick(() => this.output.uncork());
    }
    this.output.write(frameHeader(kind, id, body.length));
    if (body.length > 0) this.output.write(body);
  }
}
