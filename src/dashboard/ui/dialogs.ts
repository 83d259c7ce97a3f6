import blessed, { type Widgets } from 'blessed';
import { describeError } from '../../base/errors.ts';
import { DialogFrame, dialogLook } from './dialog-frame.ts';
import { bind, type Key, keyLabel, keyLabels, type KeyTable } from './keys.ts';
import { accent, fit, type Line, lineWidth, muted, type Size, widest, wrap } from './text.ts';
import type { View, ViewStack } from './view.ts';
import { type Box, box, INSET, List, locate, movementKeys, place, ScrollingText, show, wheelRows } from './widgets.ts';

type Widget = Widgets.BoxElement;

interface Message {
  title: string;
  /** Each is wrapped, and may hold line breaks. */
  lines: readonly Line[];
  /** The most columns to take. */
  width?: number;
}

/** A key that answers a question with a value. */
interface Choice<T> {
  keys: string[];
  label: string;
  value: T;
}

export type Page = { header: Line[]; text: Line[] };

const MESSAGE_WIDTH = 72;
/** A blank row and the buttons. */
const BUTTON_ROWS = 2;
const GAP = 3;

export const messageKeys: KeyTable<() => void> = {
  title: 'Message box',
  bindings: [{ keys: ['Enter', 'Escape'], help: 'dismiss', hint: 'dismiss', run: (close) => close() }],
};

export const pickerKeys: KeyTable<{ choose(): void; cancel(): void }> = {
  title: 'Picker',
  bindings: [
    { keys: ['Enter'], help: 'choose', hint: 'choose', run: (it) => it.choose() },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', run: (it) => it.cancel() },
  ],
};

export const helpKeys: KeyTable<() => void> = {
  title: 'Help',
  bindings: [{ keys: ['Escape', 'Enter', '?', 'q', 'F1'], help: 'close', hint: 'close', run: (close) => close() }],
};

/** Shows a blessed message box. Resolves once it is dismissed. `next` says what follows then, if anything does. */
export function message(ui: ViewStack, content: Message & { next?: string }): Promise<void> {
  return ui.open((close) => {
    const element = messageBox(BUTTON_ROWS);
    const keys = bind(messageKeys, close).map((key) => ({ ...key, hint: content.next ?? key.hint }));
    return textDialog(element, content.title, wrapped(content), keys, [blessed.button({ parent: element })]);
  });
}

export function showError(ui: ViewStack, error: unknown): Promise<void> {
  const [cause, ...cure] = describeError(error).split('\n');
  const advice = cure.map((line) => line.replace(/^ {2}/, ''));
  return message(ui, { title: 'That did not work', lines: [cause, ...(advice.length > 0 ? ['', ...advice] : [])] });
}

/** Shows a box for as long as the work takes. Keys do nothing meanwhile. */
export function busy<T>(ui: ViewStack, title: string, work: () => Promise<T>): Promise<T> {
  let done = (): void => {};
  void ui.open((close) => {
    done = close;
    return textDialog(messageBox(0), title, () => [muted('Working…')], []);
  });
  return Promise.resolve().then(work).finally(done);
}

/** Shows a blessed question that is answered with one key. `Esc` gives `undefined`. */
export function choose<T>(ui: ViewStack, content: Message, choices: Choice<T>[]): Promise<T | undefined> {
  return ui.open<T>((close) => {
    const element = blessed.question({ ...dialogLook(BUTTON_ROWS), scrollable: true });
    const extra = choices.slice(2).map(() => blessed.button({ parent: element }));
    const keys = [...choices, { keys: ['Escape'], label: 'cancel', value: undefined }].map(
      ({ keys, label, value }): Key => ({ keys, help: label, hint: label, enabled: true, run: () => close(value) }),
    );
    element.show();
    return textDialog(element, content.title, wrapped(content), keys, [element._.okay, element._.cancel, ...extra]);
  });
}

/** Only `y` agrees, so that an `Enter` that was meant for something else cannot. */
export async function confirm(ui: ViewStack, content: Message & { yes?: string }): Promise<boolean> {
  const yes = { keys: ['y', 'Y'], label: content.yes ?? 'yes', value: true };
  return (await choose(ui, content, [yes, { keys: ['n', 'N'], label: 'no', value: false }])) ?? false;
}

/** Lets the user choose from a blessed list. `Esc` gives `undefined`. */
export function pick<T>(
  ui: ViewStack,
  { title, options, initial }: { title: string; options: { label: Line; note?: Line; value: T }[]; initial?: T },
): Promise<T | undefined> {
  const labelWidth = widest(options.map(({ label }) => label));
  const rows = options.map(({ label, note }) => [fit(label, note ? labelWidth + 2 : labelWidth), muted(note)]);
  const list = new List(() => rows, dialogLook());
  const frame = new DialogFrame(list.element, title);
  list.move(options.findIndex(({ value }) => value === initial));
  return ui.open<T>((close) => {
    const picker = { choose: () => close(options[list.index]?.value), cancel: () => close() };
    return {
      element: list.element,
      overlay: true,
      movable: list,
      keys: () => bind(pickerKeys, picker),
      draw() {
        frame.resize({ width: widest(rows) + 2, height: rows.length });
        list.draw((row) => row);
      },
      onMouse: (mouse) => list.onMouse(mouse) && picker.choose(),
    };
  });
}

/** A view's own keys, those that move in it, and help. Where `?` would be text, help has only `F1`. */
export function keysOf(ui: ViewStack, view: View): Key[] {
  const help: Key = {
    keys: view.onText ? ['F1'] : ['?', 'F1'],
    help: 'help',
    hint: view.overlay && !view.onText ? undefined : 'help',
    pinned: !view.onText,
    enabled: true,
    run: () => showHelp(ui, view.overlay ? keys.filter(({ enabled }) => enabled) : keys),
  };
  const keys = [...view.keys(), ...(view.movable ? bind(movementKeys, view.movable) : []), help];
  return keys;
}

/** A screen of two header rows and a text that scrolls, which `read` gives for each frame. */
export function textScreen(keys: Key[], read: (width: number) => Page, { follow = false } = {}): View {
  const element = box(INSET);
  const movable = new ScrollingText(blessed.scrollabletext({ parent: element, top: 2, bottom: 1 }));
  const draw = (): void => {
    const { header, text } = read(element.width);
    show(element, header);
    movable.draw(text, { follow });
  };
  return { element, movable, keys: () => keys, draw };
}

function showHelp(ui: ViewStack, keys: Key[]): Promise<void> {
  const rows = ({ width, height }: Size): Line[] => {
    // Where two columns are still too long, only the last keys are out of sight, and those are the least special.
    const split = Math.min(Math.ceil(keys.length / 2), height);
    const [left, right] = [helpTable(keys.slice(0, split)), helpTable(keys.slice(split))];
    const paired = (left.length > right.length ? left : right).map((_, y) => [
      fit(left[y], widest(left) + GAP),
      right[y],
    ]);
    return keys.length > height && widest(paired) <= width ? paired : helpTable(keys);
  };
  return ui.open((close) => textDialog(blessed.scrollabletext(dialogLook()), 'Keys', rows, bind(helpKeys, close)));
}

function helpTable(keys: Key[]): Line[] {
  const labels = keys.map((key) => keyLabels(key.keys).join(' '));
  return keys.map((key, index) => [fit(accent(labels[index]), widest(labels) + 2), key.help]);
}

function messageBox(bottomPadding: number): Widgets.MessageElement {
  // It is the one widget that turns tags on by itself.
  return Object.assign(blessed.message({ ...dialogLook(bottomPadding), scrollable: true }), { parseTags: false });
}

function wrapped({ lines, width = MESSAGE_WIDTH }: Message): (room: Size) => Line[] {
  return (room) => lines.flatMap((line) => wrap(line, Math.min(width, room.width)));
}

/**
 * Fills a scrollable widget with text, and labels its buttons with the first keys. The keys do not go through
 * blessed's `display` and `ask`, which take any key as a dismissal and `Enter` as a yes.
 */
function textDialog(
  widget: Widget,
  title: string,
  rowsIn: (room: Size) => Line[],
  keys: Key[],
  buttons: Widget[] = [],
): View {
  const text = new ScrollingText(widget);
  const frame = new DialogFrame(text.element, title);
  const answers = keys.slice(0, buttons.length).map(({ keys: [key = ''], hint, run }, index) => ({
    button: Object.assign(buttons[index] as Box, { fixed: true, style: {} }),
    label: [accent(keyLabel(key)), ' ', hint],
    press: () => run(key),
  }));
  return {
    element: text.element,
    overlay: true,
    movable: text,
    keys: () => keys,
    draw() {
      let left = 0;
      for (const { button, label } of answers) {
        const width = Math.min(lineWidth(label), frame.room.width - left);
        place(button, { left, width, bottom: -BUTTON_ROWS, height: 1 });
        show(button, [label]);
        left += width + GAP;
      }
      const rows = rowsIn(frame.room);
      frame.resize({ width: Math.max(widest(rows), left - GAP), height: rows.length });
      text.draw(rows);
    },
    onMouse(mouse) {
      text.move(wheelRows(mouse));
      return mouse.action === 'click' && answers.find(({ button }) => locate(button, mouse))?.press();
    },
  };
}
