import type { Mouse, Point } from './input.ts';
import type { Key } from './keys.ts';
import type { Box, Movable } from './widgets.ts';

/** A screen or a dialog. Only the view on top gets input, and all that show are drawn again after each input. */
export interface View {
  /** The blessed element that holds all its others. */
  readonly element: Box;
  /** Leaves the view below it in sight, as a dialog does. */
  readonly overlay?: boolean;
  /** What the movement keys move, and the wheel too unless it has `onMouse`. */
  readonly movable?: Movable;
  /** The first enabled row that has a key wins. */
  keys(): Key[];
  /** Brings its elements up to date for the next frame. Returns the place of the terminal's cursor, to show it. */
  draw(): Point | void;
  /** Takes what is pasted, and what is typed and is no key of the table. */
  onText?(text: string): void;
  onMouse?(mouse: Mouse): unknown;
}

/** What a dialog needs in order to show itself. */
export interface ViewStack {
  /** Shows the view that `build` makes, until it calls `close`. Resolves with the answer that it gives there. */
  open<T = void>(build: (close: (answer?: T) => void) => View): Promise<T | undefined>;
}
