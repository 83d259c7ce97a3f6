import { trimBacklog } from './backlog.ts';
import { type Screen, SCROLLBACK_LINES } from './screen.ts';

/** Output is parsed a moment after it was relayed, so that an echo never waits, and a whole frame is seen at once. */
const DELAY_MS = 15;
/** A flood is gathered for longer, because most of it can then be skipped. */
const FLOOD = { bytes: 64 * 1024, delayMs: 400 };
const MAX_BACKLOG_BYTES = 8 * 1024 * 1024;
/** xterm lets other work run only between writes. */
const SLICE_BYTES = 32 * 1024;

/** Brings output to the screen model, and stops the sandbox's output while the model is too far behind. */
export class ScreenFeed {
  private chunks: Buffer[] = [];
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
    this.chunks.push(data);
    this.gathered += data.length;
    if (this.gathered + this.unparsed > MAX_BACKLOG_BYTES) void this.flush();
    else this.timer ??= setTimeout(() => this.flushUnlessFlooded(), DELAY_MS);
  }

  /** Resolves when the screen shows all that has been pushed. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.gathered > 0) this.parsed = this.parse(Buffer.concat(this.chunks.splice(0)));
    this.gathered = 0;
    await this.parsed;
  }

  private flushUnlessFlooded(): void {
    if (this.gathered < FLOOD.bytes) void this.flush();
    else this.timer = setTimeout(() => void this.flush(), FLOOD.delayMs);
  }

  private async parse(data: Buffer): Promise<void> {
    const { columns, rows } = this.screen.size;
    const pieces = trimBacklog(data, { lines: SCROLLBACK_LINES + rows, columns });
    const bytes = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.unparsed += bytes;
    if (this.unparsed > MAX_BACKLOG_BYTES / 2) this.release ??= this.holdOutput();
    await Promise.all(pieces.flatMap(slices).map((slice) => this.screen.write(slice)));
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
