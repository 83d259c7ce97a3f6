/** How late a reading may be before the gap is taken for a suspended machine or a stopped process. */
const LATENESS_MS = 3000;

/** Counts the time that a session has really had. It must be read regularly, because a long gap does not count. */
export class RunningClock {
  private countedMs = 0;
  private lastRead: number | undefined;

  constructor(
    private readonly longestIntervalMs: number,
    private readonly now = (): number => performance.now(),
  ) {}

  start(): void {
    this.lastRead ??= this.now();
  }

  stop(): void {
    this.seconds();
    this.lastRead = undefined;
  }

  seconds(): number {
    if (this.lastRead !== undefined) {
      const gap = this.now() - this.lastRead;
      this.countedMs += gap > this.longestIntervalMs + LATENESS_MS ? this.longestIntervalMs : gap;
      this.lastRead += gap;
    }
    return this.countedMs / 1000;
  }
}
