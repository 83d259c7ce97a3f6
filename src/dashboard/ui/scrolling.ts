import type { Canvas } from './canvas.ts';
import type { Mouse } from './input.ts';
import type { KeyTable } from './keys.ts';
import { type Line, listRow, muted } from './text.ts';

const WHEEL_ROWS = 3;

interface Movable {
  move(rows: number): void;
  readonly pageRows: number;
}

/** For a `List` or a `Pager`. */
export const movementKeys: KeyTable<Movable> = {
  title: 'Lists and long texts',
  bindings: [
    { keys: ['Up', 'k'], help: 'up', run: (target) => target.move(-1) },
    { keys: ['Down', 'j'], help: 'down', run: (target) => target.move(1) },
    { keys: ['PageUp'], help: 'a page up', run: (target) => target.move(-target.pageRows) },
    { keys: ['PageDown'], help: 'a page down', run: (target) => target.move(target.pageRows) },
    { keys: ['Home', 'g'], help: 'to the top', run: (target) => target.move(-Infinity) },
    { keys: ['End', 'G'], help: 'to the bottom', run: (target) => target.move(Infinity) },
  ],
};

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

/** The first row to show so that `row` is seen, scrolling from `top` as little as it can. */
export function scrollToShow(row: number, top: number, height: number, total: number): number {
  return clamp(clamp(top, row - height + 1, row), 0, total - height);
}

/** Items of one row each, of which one is selected. */
export class List<T> implements Movable {
  index = 0;
  private top = 0;
  private canvas: Canvas | undefined;

  constructor(private readonly items: () => readonly T[]) {}

  get selected(): T | undefined {
    this.move(0);
    return this.items()[this.index];
  }

  get pageRows(): number {
    return this.canvas?.height ?? 1;
  }

  move(rows: number): void {
    this.index = clamp(this.index + rows, 0, this.items().length - 1);
  }

  /** Each row gets two columns in front, for the pointer. */
  draw(canvas: Canvas, row: (item: T, selected: boolean) => Line): void {
    const items = this.items();
    this.move(0);
    this.canvas = canvas;
    this.top = scrollToShow(this.index, this.top, canvas.height, items.length);
    items.slice(this.top, this.top + canvas.height).forEach((item, y) => {
      const selected = this.top + y === this.index;
      canvas.line(y, listRow(row(item, selected), selected));
    });
  }

  /** Follows the wheel and clicks. True if an item was clicked. */
  onMouse(mouse: Mouse): boolean {
    const point = this.canvas?.locate(mouse);
    if (!point) return false;
    if (wheelRows(mouse)) this.move(Math.sign(wheelRows(mouse)));
    if (wheelRows(mouse) || this.top + point.y >= this.items().length) return false;
    this.index = this.top + point.y;
    return true;
  }
}

/** Lines that may be more than fit. */
export class Pager implements Movable {
  top = 0;
  pageRows = 1;

  move(rows: number): void {
    this.top = clamp(this.top + rows, 0, Number.MAX_SAFE_INTEGER);
  }

  draw(canvas: Canvas, lines: readonly Line[]): void {
    this.pageRows = lines.length > canvas.height ? Math.max(1, canvas.height - 1) : canvas.height;
    this.top = clamp(this.top, 0, lines.length - this.pageRows);
    canvas.lines(lines.slice(this.top, this.top + this.pageRows));
    const below = lines.length - this.top - this.pageRows;
    if (below > 0) canvas.right(this.pageRows, muted(`↓ ${below} more`));
  }

  onMouse(mouse: Mouse): void {
    this.move(wheelRows(mouse));
  }
}

export function wheelRows({ action }: Mouse): number {
  if (action === 'wheel-up') return -WHEEL_ROWS;
  return action === 'wheel-down' ? WHEEL_ROWS : 0;
}
