import type { Widgets } from 'blessed';
import { fade } from './screen.ts';
import { bold, clip, COLOURS, lineWidth, type Size } from './text.ts';
import { type Box, box, inside, place, show } from './widgets.ts';

/** In a margin up to this wide, what lies behind a dialog would show only as scraps of words. */
const NARROW_MARGIN = 8;

/** The options that make any blessed widget look like a dialog. */
export function dialogLook(bottomPadding = 0): Widgets.BoxOptions {
  const padding = { left: 1, right: 1, bottom: bottomPadding };
  return { left: 'center', top: 'center', border: 'line', padding, style: { border: { fg: COLOURS.accent } } };
}

/** Gives an element with `dialogLook` its title and its place, in front of the faded view below. */
export class DialogFrame {
  private readonly label: Box;

  constructor(
    readonly element: Box,
    private readonly title: string,
  ) {
    this.label = box({ parent: element, fixed: true });
    element.on('prerender', () => {
      const { screen, aleft, atop, height } = element;
      fade(screen);
      if (aleft <= NARROW_MARGIN) screen.clearRegion(0, screen.cols, atop, atop + height);
    });
  }

  /** The most that its content can take. */
  get room(): Size {
    const { width, height } = inside(this.element.parent as Box);
    const { iwidth, iheight } = this.element;
    return { width: Math.max(1, width - Number(iwidth) - 2), height: Math.max(1, height - Number(iheight)) };
  }

  /** Makes it as large as its content and its title need, as far as there is room. */
  resize(content: Size): void {
    const { element, room } = this;
    const width = Math.min(Math.max(content.width, lineWidth(this.title) + 2), room.width) + Number(element.iwidth);
    const height = Math.min(content.height, room.height) + Number(element.iheight);
    Object.assign(element.position, { width, height });
    const title = [' ', bold(clip(this.title, width - 6)), ' '];
    place(this.label, { left: -1, top: -1, height: 1, width: lineWidth(title) });
    show(this.label, [title]);
  }
}
