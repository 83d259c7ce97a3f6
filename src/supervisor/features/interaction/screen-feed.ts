import { trimBacklog } from './backlog.ts';
import { type Screen, SCROLLBACK_LINES } from './screen.ts';

/** Output is parsed a moment after it was relayed, so that an echo never waits, and a whole frame is seen at once. */
const DELAY_MS = 15;
/** A flood is gathered for longer, because most of it can then be skipped. */
const FLOOD = { bytes: 64 * 1024, delayMs: 400 };
const BUFFER_BYTES = 2 * 1024 * 1024;
const MAX_UNPARSED_BYTES = 2 * BUFFER_BYTES;
const KEEP_SPARES_MS = 3000;
/** xterm lets other work run only between writes. */
const SLICE_BYTES = 32 * 1024;

/** Brings output to the screen model, and stops the sandbox's output while the model is too far behind. */
export class ScreenFeed {
  /**
   * Output is copied into a buffer that is used again. Reads that were kept as they came would outlive V8's cheap
   * collections, and pile up by the tens of megabytes. Pages that are never written take no memory.
   */
  private buffer?: Buffer;
  private readonly spares: Buffer[] = [];
  private readonly dropSpares = setTimeout(() => this.spares.splice(0), KEEP_SPARES_MS).unref();
  private gathered = 0;
  private unparsed = 0;
  private timer?: NodeJS.Timeout;
  private release?: () => void;
  private parsed: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly screen: Screen,
    private readonly holdOutput: () => () => void,
    private readonly onParsed: () => void,
  ) {}

  push(data: Buffer): void {
    for (let copied = 0; copied < data.length;) {
      this.buffer ??= this.spares.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
      const count = data.copy(this.buffer, this.gathered, copied);
      copied += count;
      this.gathered += count;
      if (this.gathered === BUFFER_BYTES && this.trim(this.buffer) > BUFFER_BYTES * 0.75) void this.flush();
      else this.timer ??= setTimeout(() => this.flushUnlessFlooded(), DELAY_MS);
    }
  }

  /** Resolves when the screen shows all that has been pushed. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.buffer) this.parsed = this.parse(this.buffer, this.trim(this.buffer));
    [this.buffer, this.gathered] = [undefined, 0];
    await this.parsed;
  }

  private flushUnlessFlooded(): void {
    if (this.gathered < FLOOD.bytes) void this.flush();
    else this.timer = setTimeout(() => void this.flush(), FLOOD.delayMs);
  }

  /** Drops from the buffer what would scroll out of the screen's history anyway, and returns how much is left. */
  private trim(buffer: Buffer): number {
    const { columns, rows } = this.screen.size;
    const pieces = trimBacklog(buffer.subarray(0, this.gathered), { lines: SCROLLBACK_LINES + rows, columns });
    this.gathered = pieces.reduce((end, piece) => end + piece.copy(buffer, end), 0);
    return this.gathered;
  }

  private async parse(buffer: Buffer, bytes: number): Promise<void> {
    this.unparsed += bytes;
    if (this.unparsed > MAX_UNPARSED_BYTES) this.release ??= this.holdOutput();
    await Promise.all(slices(buffer.subarray(0, bytes)).map((slice) => this.screen.write(slice)));
    this.spares.push(buffer);
    this.dropSpares.refresh();
    this.unparsed -= bytes;
    if (this.unparsed === 0) {
      this.release?.();
      this.release = undefined;
    }
    this.onParsed();
  }
}

function slices(data: Buffer): Buffer[] {
  const count = Math.ceil(data.length / SLICE_BYTES);
  return Array.from({ length: count }, (_, index) => data.subarray(index * SLICE_BYTES, (index + 1) * SLICE_BYTES));
}
