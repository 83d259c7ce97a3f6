import type { Canvas, Size } from './canvas.ts';
import type { Mouse } from './input.ts';
import type { Key } from './keys.ts';

/** A screen or a dialog. Only the view on top gets input, and all that show are drawn again after each input. */
export interface View {
  /** The first enabled row that has a key wins. */
  keys(): Key[];
  draw(canvas: Canvas): void;
  /** Makes it a box over the view below. It is given the most room that it can have, and says what it needs. */
  dialog?(room: Size): Size & { title: string };
  /** Takes what is pasted, and what is typed and is no key of the table. */
  onText?(text: string): void;
  onMouse?(mouse: Mouse): unknown;
}

/** What a dialog needs in order to show itself. */
export interface ViewStack {
  /** Resolves when the view has been closed. */
  open(view: View): Promise<void>;
  close(view: View): void;
}
