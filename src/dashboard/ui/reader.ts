import { bind, type KeyTable } from './keys.ts';
import { type Line, muted, spread, wrap } from './text.ts';
import type { ViewStack } from './view.ts';
import { box, clamp, INSET, type Movable, show } from './widgets.ts';

const HEADER_ROWS = 2;

export const readerKeys: KeyTable<{ text: Movable; close(): void }> = {
  title: 'Answer and logs',
  bindings: [
    { keys: ['Space'], help: 'a page down', hint: 'page down', run: ({ text }) => text.move(text.pageRows) },
    { keys: ['b'], help: 'a page up', hint: 'page up', run: ({ text }) => text.move(-text.pageRows) },
    { keys: ['Escape', 'q'], help: 'back', hint: 'back', pinned: true, run: (it) => it.close() },
  ],
};

/** Shows a text of any length. It is wrapped once for each width, and blessed gets only the rows in sight. */
export function openReader(ui: ViewStack, title: Line, content: string, { atEnd = false } = {}): Promise<void> {
  const element = box(INSET);
  let wrapped = { width: 0, rows: [] as Line[] };
  let top = atEnd ? Infinity : 0;
  const text = {
    pageRows: 1,
    move(rows: number): void {
      const last = wrapped.rows.length - text.pageRows;
      top = clamp(Math.min(top, last) + rows, 0, last);
    },
  };
  const draw = (): void => {
    const { width, height } = element;
    if (width !== wrapped.width) wrapped = { width, rows: content.split('\n').flatMap((line) => wrap(line, width)) };
    const { rows } = wrapped;
    text.pageRows = Math.max(1, height - HEADER_ROWS);
    text.move(0);
    const shown = rows.slice(top, top + text.pageRows);
    const position = shown.length < rows.length && muted(`rows ${top + 1}–${top + shown.length} of ${rows.length}`);
    show(element, [spread(title, position, width), '', ...shown]);
  };
  return ui.open((close) => ({ element, movable: text, keys: () => bind(readerKeys, { text, close }), draw }));
}
