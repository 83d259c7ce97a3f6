import { accent, bad, good, type Line, muted, type Size } from '../ui/text.ts';
import { clamp } from '../ui/widgets.ts';

interface Row {
  text: string;
  /** In the new file, or for a removed line in the old. Absent for a hunk's header. */
  number?: number;
  hunk: number;
}

/** One file's diff. blessed gets only the rows that show, since it takes 300 ms to scroll a text of 200,000 by one. */
export class DiffPane {
  pageRows = 1;
  private readonly rows: Row[] = [];
  private readonly starts: number[] = [];
  private top = 0;
  private left = 0;
  private hunk = 0;

  constructor(lines: string[]) {
    let [before, after] = [0, 0];
    for (const text of lines) {
      const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (header) {
        [before, after] = [Number(header[1]), Number(header[2])];
        this.starts.push(this.rows.length);
      }
      const [inBefore, inAfter] = [/^[ -]/.test(text), /^[ +]/.test(text)];
      const number = inAfter ? after : inBefore ? before : undefined;
      this.rows.push({ text, number, hunk: this.starts.length - 1 });
      before += Number(inBefore);
      after += Number(inAfter);
    }
  }

  get isEmpty(): boolean {
    return this.rows.length === 0;
  }

  /** The lines of the hunk that is marked. */
  get selectedHunk(): string[] {
    return this.rows.slice(this.starts[this.hunk], this.starts[this.hunk + 1]).map(({ text }) => text);
  }

  get position(): string {
    return this.isEmpty ? '' : `hunk ${this.hunk + 1} of ${this.starts.length}`;
  }

  /** The mark stays on a hunk that shows. */
  scroll(rows: number): void {
    this.top = clamp(this.top + rows, 0, this.rows.length - this.pageRows);
    const lastShown = this.rows[this.top + this.pageRows - 1] ?? this.rows.at(-1);
    this.hunk = clamp(this.hunk, this.rows[this.top]?.hunk ?? 0, lastShown?.hunk ?? 0);
  }

  pan(columns: number): void {
    this.left = Math.max(0, this.left + columns);
  }

  /** False if there is no hunk that way. */
  moveHunk(by: number): boolean {
    const start = this.starts[this.hunk + by];
    if (start === undefined) return false;
    this.hunk += by;
    this.top = start;
    return true;
  }

  lines({ width, height }: Size): Line[] {
    this.pageRows = Math.max(1, height);
    this.scroll(0);
    const shown = this.rows.slice(this.top, this.top + height);
    const digits = Math.max(3, ...shown.map(({ number }) => String(number ?? '').length));
    return shown.map((row) => [
      row.hunk === this.hunk ? accent('▌') : ' ',
      muted(`${String(row.number ?? '').padStart(digits)} `),
      this.paint(row.text, width),
    ]);
  }

  private paint(text: string, width: number): Line {
    if (text.startsWith('@@')) return accent(text.slice(0, width));
    const part = text.slice(1, this.left + width * 4).replace(/\r$/, '');
    const shown = text.charAt(0) + part.replaceAll('\t', '    ').slice(this.left);
    if (text.startsWith('+')) return good(shown);
    if (text.startsWith('-')) return bad(shown);
    return text.startsWith('\\') ? muted(shown) : shown;
  }
}
