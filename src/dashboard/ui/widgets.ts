import blessed, { type Widgets } from 'blessed';
import type { Mouse, Point } from './input.ts';
import type { KeyTable } from './keys.ts';
import { contentOf } from './screen.ts';
import { type Line, lineWidth, muted, pointer, type Size } from './text.ts';

export type Box = Widgets.BoxElement & Record<'aleft' | 'atop' | 'width' | 'height', number>;
type Position = Partial<Record<'left' | 'right' | 'top' | 'bottom' | 'width' | 'height', number>>;

export interface Movable {
  move(rows: number): void;
  readonly pageRows: number;
}

const WHEEL_ROWS = 3;

/** The position of an element that keeps one column free on each side. */
export const INSET = { left: 1, right: 1 };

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

/** A blessed box. Unless the options say otherwise, it fills its parent. */
export function box(options: Widgets.BoxOptions = {}): Box {
  return blessed.box({ noOverflow: !options.fixed, ...options }) as Box;
}

/** A box that only holds others. blessed would paint each of its cells, which slows the first frame. */
export function group(options: Widgets.BoxOptions = {}): Box {
  const element = box(options) as Box & { _getCoords(): Box['lpos'] };
  const render = (): void => {
    element.lpos = element._getCoords();
    if (element.lpos) for (const child of element.children as Box[]) child.render();
  };
  return Object.assign(element, { render });
}

/** Moves an element within its parent. A side that is not given reaches the parent's edge. */
export function place(element: Box, position: Position): void {
  Object.assign(element, { position });
}

/** The part of the screen inside an element's border and padding. */
export function inside({ aleft, atop, width, height, ileft, itop, iwidth, iheight }: Box): Point & Size {
  const size = { width: Math.max(0, width - Number(iwidth)), height: Math.max(0, height - Number(iheight)) };
  return { x: aleft + Number(ileft), y: atop + Number(itop), ...size };
}

/** Where a point of the screen, such as a click, lies in an element that has been drawn. */
export function locate(element: Box, point: Point): Point | undefined {
  if (!element.lpos) return undefined;
  const area = inside(element);
  const [x, y] = [point.x - area.x, point.y - area.y];
  return x >= 0 && y >= 0 && x < area.width && y < area.height ? { x, y } : undefined;
}

/** Sets an element's content. A line that is too wide ends in an ellipsis. */
export function show(element: Box, lines: readonly Line[]): void {
  const { width, height } = inside(element);
  element.content = contentOf(lines.slice(0, height), width);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

export function wheelRows({ action }: Mouse): number {
  if (action === 'wheel-up') return -WHEEL_ROWS;
  return action === 'wheel-down' ? WHEEL_ROWS : 0;
}

/** A blessed list of items of one row each, of which one is selected. */
export class List<T> implements Movable {
  readonly element: Box & Widgets.ListElement & { items: Box[] };
  index = 0;
  /** The items in sight. */
  shown: T[] = [];
  private top = 0;

  constructor(
    private readonly items: () => readonly T[],
    options: Widgets.BoxOptions = {},
  ) {
    const style = { ...options.style, selected: { bold: true } };
    this.element = blessed.list({ ...options, style, invertSelected: false }) as List<T>['element'];
  }

  get selected(): T | undefined {
    this.move(0);
    return this.items()[this.index];
  }

  get pageRows(): number {
    return Math.max(1, this.shown.length);
  }

  /** How many items are out of sight on each side, as of the last frame. */
  get scrollHint(): Line {
    const below = this.items().length - this.top - this.shown.length;
    const sides = [this.top > 0 && ` ↑ ${this.top} more`, below > 0 && ` ↓ ${below} more`];
    return muted(sides);
  }

  move(rows: number): void {
    this.index = clamp(this.index + rows, 0, this.items().length - 1);
  }

  /** Each row gets two columns in front, for the pointer. */
  draw(row: (item: T) => Line): void {
    const { selected } = this;
    this.drawRows((shown) => shown.map((item) => [pointer(item === selected), row(item)]));
  }

  /**
   * Scrolls to the selected item and to the `above` before it. blessed makes an element of each item, which for a
   * thousand takes 100 ms a frame, so it gets only a page on each side of the selection.
   */
  drawRows(rowsOf: (shown: T[]) => Line[], above = 0): void {
    const { element } = this;
    const { height } = inside(element);
    const first = Math.max(0, this.index - height);
    const near = this.items().slice(first, this.index + height + 1);
    if (element.items.length !== near.length) element.setItems(near.map(() => ''));
    element.select(this.index - first);
    Object.assign(element, { childBase: clamp(this.top - first, 0, near.length - height), childOffset: 0 });
    for (const index of [this.index - above, this.index]) element.scrollTo(index - first);
    this.top = first + element.childBase;
    this.shown = near.slice(element.childBase, element.childBase + height);
    rowsOf(this.shown).forEach((row, y) => show(element.items[element.childBase + y] as Box, [row]));
  }

  itemAt(mouse: Mouse): T | undefined {
    return this.shown[locate(this.element, mouse)?.y ?? -1];
  }

  /** Follows the wheel and clicks. True if an item was clicked. */
  onMouse(mouse: Mouse): boolean {
    const point = locate(this.element, mouse);
    if (point && wheelRows(mouse)) this.move(Math.sign(wheelRows(mouse)));
    if (!point || wheelRows(mouse) || point.y >= this.shown.length) return false;
    this.index = this.top + point.y;
    return true;
  }
}

/** Scrolls the text of a blessed element. The row below the text says how much more there is. */
export class ScrollingText implements Movable {
  private readonly more: Box;
  readonly element: Box;

  constructor(element: Widgets.BoxElement) {
    this.element = element as Box;
    this.more = box({ parent: element, fixed: true });
    // blessed would scroll on as far as the element's buttons, though they are fixed.
    Object.assign(element, { alwaysScroll: true, _scrollBottom: () => 0 });
  }

  get pageRows(): number {
    return inside(this.element).height;
  }

  get rowsBelow(): number {
    return Math.max(0, this.element.getScrollHeight() - this.element.childBase - this.pageRows);
  }

  move(rows: number): void {
    this.element.scroll(clamp(rows, -this.element.childBase, this.rowsBelow));
  }

  /** With `follow` it stays at the end of text that grows, unless the user has scrolled up. */
  draw(lines: readonly Line[], { follow = false } = {}): void {
    const following = follow && this.rowsBelow === 0;
    this.element.setContent(contentOf(lines, inside(this.element).width));
    const last = Math.max(0, lines.length - this.pageRows);
    if (following || this.element.childBase > last) this.element.childBase = last;
    const more = this.rowsBelow > 0 && muted(` ↓ ${this.rowsBelow} more`);
    place(this.more, { right: 0, bottom: -1, height: 1, width: lineWidth(more) });
    show(this.more, [more]);
  }
}
