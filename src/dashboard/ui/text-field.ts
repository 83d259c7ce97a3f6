import * as edit from './draft.ts';
import type { Mouse, Point } from './input.ts';
import type { Binding, KeyTable } from './keys.ts';
import { fit, muted, type Size } from './text.ts';
import { type Box, clamp, inside, locate, show, wheelRows } from './widgets.ts';

const UNDO_STEPS = 100;

interface FieldOptions {
  multiline?: boolean;
  /** Shown while the text is empty. */
  placeholder?: string;
  onChange?(text: string): void;
}

/**
 * Editable text, since blessed's textarea cannot move its cursor. Bind `fieldKeys` to it, and pass it the view's
 * `onText`.
 */
export class TextField {
  private draft: edit.Draft;
  private readonly history: edit.Draft[] = [];
  private size: Size = { width: Infinity, height: 1 };
  private top = 0;
  /** The column that moves up and down aim for, across shorter rows. */
  private goal: number | undefined;

  constructor(
    text = '',
    private readonly options: FieldOptions = {},
  ) {
    this.draft = edit.draftOf(text);
  }

  get text(): string {
    return this.draft.text;
  }

  set text(text: string) {
    this.change(edit.draftOf(text));
  }

  get pageRows(): number {
    return this.size.height;
  }

  insert(text: string): void {
    const added = this.options.multiline ? text : text.replace(/\n+$/, '').replaceAll('\n', ' ');
    this.change(edit.insert(this.draft, added));
  }

  erase(motion: edit.Motion): void {
    this.change(edit.erase(this.draft, motion));
  }

  move(motion: edit.Motion): void {
    this.draft = edit.move(this.draft, motion);
    this.goal = undefined;
  }

  moveRows(rows: number): void {
    const { x, y } = edit.layOut(this.draft, this.columns);
    const goal = this.goal ?? x;
    this.move(edit.toPlace(goal, y + rows, this.columns));
    this.goal = goal;
  }

  undo(): void {
    this.draft = this.history.pop() ?? this.draft;
    this.options.onChange?.(this.text);
  }

  onMouse(element: Box, mouse: Mouse): void {
    const point = locate(element, mouse);
    if (wheelRows(mouse)) this.moveRows(wheelRows(mouse));
    else if (point) this.move(edit.toPlace(point.x, this.top + point.y, this.columns));
  }

  /** Shows the rows around the cursor in the element, and returns the cursor's place on the screen. */
  draw(element: Box): Point {
    const area = inside(element);
    this.size = area;
    const { rows, x, y } = edit.layOut(this.draft, this.columns);
    this.top = clamp(clamp(this.top, y - area.height + 1, y), 0, rows.length - area.height);
    const end = this.top + area.height;
    const lines = rows.slice(this.top, end).map((row, index) => {
      const arrow = index === area.height - 1 && end < rows.length ? '↓' : index === 0 && this.top > 0 && '↑';
      return [fit(this.text.slice(row.start, row.end), this.columns), muted(arrow)];
    });
    show(element, this.text ? lines : [muted(this.options.placeholder)]);
    return { x: area.x + x, y: area.y + y - this.top };
  }

  /** One column is kept for the cursor at a row's end. */
  private get columns(): number {
    return Math.max(1, this.size.width - 1);
  }

  private change(draft: edit.Draft): void {
    if (draft.text !== this.text && this.history.push(this.draft) > UNDO_STEPS) this.history.shift();
    this.draft = draft;
    this.goal = undefined;
    this.options.onChange?.(this.text);
  }
}

const moves = (keys: string[], help: string, motion: edit.Motion): Binding<TextField> => ({
  keys,
  help,
  run: (field) => field.move(motion),
});

const erases = (keys: string[], help: string, motion: edit.Motion): Binding<TextField> => ({
  keys,
  help,
  run: (field) => field.erase(motion),
});

export const fieldKeys: KeyTable<TextField> = {
  title: 'Any text field',
  bindings: [
    moves(['Left', 'C-b'], 'left', edit.charLeft),
    moves(['Right', 'C-f'], 'right', edit.charRight),
    moves(['C-Left', 'M-b'], 'a word left', edit.wordLeft),
    moves(['C-Right', 'M-f'], 'a word right', edit.wordRight),
    moves(['Home', 'C-a'], 'line start', edit.lineStart),
    moves(['End', 'C-e'], 'line end', edit.lineEnd),
    moves(['C-Home'], 'text start', edit.textStart),
    moves(['C-End'], 'text end', edit.textEnd),
    erases(['BSpace'], 'erase left', edit.charLeft),
    erases(['Delete', 'C-d'], 'erase right', edit.charRight),
    erases(['C-w', 'M-BSpace'], 'erase a word', edit.wordLeft),
    erases(['C-u'], 'erase to line start', edit.lineStart),
    erases(['C-k'], 'erase to line end', edit.lineEnd),
    { keys: ['C-l'], help: 'clear', hint: 'clear', run: (field) => (field.text = '') },
    { keys: ['C-z'], help: 'undo', run: (field) => field.undo() },
  ],
};
