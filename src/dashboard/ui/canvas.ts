import { type CellRow, writeCells } from './cells.ts';
import { clip, type Line, lineWidth, muted, spansOf } from './text.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export type Rect = Point & Size;

/** One frame of the whole screen. */
export interface Surface {
  rows: CellRow[];
  colour: boolean;
  cursor?: Point;
}

/** A rectangle to draw in. Nothing that is drawn can leave it. */
export class Canvas implements Size {
  readonly width: number;
  readonly height: number;

  constructor(
    private readonly surface: Surface,
    private readonly rect: Rect,
  ) {
    this.width = Math.max(0, rect.width);
    this.height = Math.max(0, rect.height);
  }

  /** Draws one line, and marks it with an ellipsis where it is cut. */
  line(y: number, line: Line, x = 0): void {
    this.crop(y, clip(line, this.width - x), x);
  }

  /** Like `line`, with no ellipsis. */
  crop(y: number, line: Line, x = 0): void {
    const row = y >= 0 && y < this.height && this.surface.rows[this.rect.y + y];
    if (!row) return;
    const right = Math.min(this.rect.x + this.width, row.length);
    writeCells(row, this.rect.x + Math.max(0, x), right, spansOf(line), this.surface.colour);
  }

  lines(lines: readonly Line[], y = 0): void {
    lines.slice(0, Math.max(0, this.height - y)).forEach((line, index) => this.line(y + index, line));
  }

  right(y: number, line: Line): void {
    this.line(y, line, Math.max(0, this.width - lineWidth(line)));
  }

  centre(y: number, line: Line): void {
    this.line(y, line, Math.max(0, Math.floor((this.width - lineWidth(line)) / 2)));
  }

  /** A thin line across, which may carry a title. */
  rule(y: number, title?: Line): void {
    this.crop(y, muted('─'.repeat(this.width)));
    if (title) this.line(y, [' ', clip(title, this.width - 4), ' '], 1);
  }

  /** A part of this canvas. By default it reaches to the right and bottom edges. */
  part({ x = 0, y = 0, width = Infinity, height = Infinity }: Partial<Rect>): Canvas {
    return new Canvas(this.surface, {
      x: this.rect.x + x,
      y: this.rect.y + y,
      width: Math.min(width, this.width - x),
      height: Math.min(height, this.height - y),
    });
  }

  /** Shows the terminal's cursor here, if this view is on top. */
  cursor(x: number, y: number): void {
    this.surface.cursor = { x: this.rect.x + x, y: this.rect.y + y };
  }

  /** Where a point of the screen, such as a click, lies in this canvas. */
  locate(point: Point): Point | undefined {
    const [x, y] = [point.x - this.rect.x, point.y - this.rect.y];
    return x >= 0 && y >= 0 && x < this.width && y < this.height ? { x, y } : undefined;
  }
}
