import blessed, { type Widgets } from 'blessed';
import { openScreen } from './blessed-screen.ts';
import { Canvas, type Rect, type Size, type Surface } from './canvas.ts';
import { fadeCells, mendWideCells } from './cells.ts';
import type { Hint } from './hints.ts';
import { bold, clip, COLOURS, type Line } from './text.ts';
import type { View } from './view.ts';

/** The flash line and the hint bar. */
const FOOTER_ROWS = 2;
/** A dialog's border and padding. */
const INSET = { x: 2, y: 1 };
/** In a margin up to this wide, what lies behind a dialog would show only as scraps of words. */
const NARROW_MARGIN = 8;

/** Puts a stack of views on a blessed screen: the topmost full one, and a blessed box for each dialog above it. */
export class Display {
  private readonly screen = openScreen();
  private readonly box: Widgets.BoxElement;

  constructor(private readonly colour: boolean) {
    const border = colour ? { fg: COLOURS.accent } : {};
    // An element can be rendered by itself only once its screen has been.
    this.screen.render();
    this.box = blessed.message({ parent: this.screen, border: 'line', style: { border } });
  }

  get size(): Size {
    return { width: this.screen.cols, height: this.screen.rows };
  }

  draw(views: View[], flash: Line, hints: Hint[]): void {
    const { width, height } = this.size;
    const surface: Surface = { rows: this.screen.lines, colour: this.colour };
    const whole = new Canvas(surface, { x: 0, y: 0, width, height });
    this.screen.clearRegion(0, width, 0, height);
    const base = views.findLastIndex((view) => !view.dialog);
    for (const view of views.slice(Math.max(0, base))) {
      surface.cursor = undefined;
      if (view.dialog) surface.rows.forEach((row) => fadeCells(row, { fg: COLOURS.muted }, this.colour));
      view.draw(this.frame(view, whole.part({ height: height - FOOTER_ROWS })));
    }
    whole.line(height - 2, flash, 1);
    for (const hint of hints) whole.line(height - 1, hint.line, hint.x + 1);
    surface.rows.forEach(mendWideCells);
    this.screen.draw(0, height - 1);
    const { program } = this.screen;
    if (surface.cursor) program.cup(surface.cursor.y, surface.cursor.x);
    if (surface.cursor) program.showCursor();
    else program.hideCursor();
  }

  /** Forgets what is on the terminal, as after a resize. */
  reset(): void {
    this.screen.program.csr(0, this.screen.rows - 1);
    this.screen.realloc();
  }

  enter(): void {
    this.screen.enter();
  }

  leave(): void {
    this.screen.leave();
  }

  destroy(): void {
    this.screen.destroy();
  }

  private frame(view: View, area: Canvas): Canvas {
    const room = { width: Math.max(1, area.width - 2 * INSET.x - 2), height: Math.max(1, area.height - 2 * INSET.y) };
    const wanted = view.dialog?.(room);
    if (!wanted) return area;
    const inner = { width: Math.min(wanted.width, room.width), height: Math.min(wanted.height, room.height) };
    const { x, y, width, height } = centred(inner, area);
    if (x <= NARROW_MARGIN) this.screen.clearRegion(0, area.width, y, Math.min(y + height, area.height));
    Object.assign(this.box, { left: x, top: y, width, height });
    this.box.render();
    area.line(y, [' ', bold(clip(wanted.title, width - 6)), ' '], x + 1);
    return area.part({ x: x + INSET.x, y: y + INSET.y, ...inner });
  }
}

function centred(inner: Size, area: Size): Rect {
  const [width, height] = [inner.width + 2 * INSET.x, inner.height + 2 * INSET.y];
  const x = Math.max(0, Math.floor((area.width - width) / 2));
  return { x, y: Math.max(0, Math.floor((area.height - height) / 2.5)), width, height };
}
