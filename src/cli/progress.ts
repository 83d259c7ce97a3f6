import { printable } from '../base/text.ts';
import { note } from './output.ts';

/** Off a terminal, each line stays, so there are few of them. */
const LOG_EVERY_MS = 10_000;

/** Progress on stderr. On a terminal it is one line that is rewritten, and `clear` takes it away. */
export class Progress {
  private shown: string | undefined;
  private shownAt = -Infinity;

  show(text: string | undefined): void {
    const { isTTY, columns } = process.stderr;
    if (text === undefined) return this.clear();
    if (text === this.shown || (!isTTY && performance.now() - this.shownAt < LOG_EVERY_MS)) return;
    [this.shown, this.shownAt] = [text, performance.now()];
    if (!isTTY) return note(text);
    // Without wrapping, so that the line stays one row.
    process.stderr.write(`\r\x1b[K\x1b[?7l${`sandmux: ${printable(text)}`.slice(0, columns || undefined)}\x1b[?7h`);
  }

  clear(): void {
    if (this.shown !== undefined && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    this.shown = undefined;
  }
}
