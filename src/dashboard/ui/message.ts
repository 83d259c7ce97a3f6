import { describeError } from '../../base/errors.ts';
import { bind, type Key, type KeyTable } from './keys.ts';
import { movementKeys, Pager } from './scrolling.ts';
import { accent, joined, type Line, lineWidth, muted, wrap } from './text.ts';
import type { View, ViewStack } from './view.ts';

export interface Message {
  title: string;
  /** Each is wrapped, and may hold line breaks. */
  lines: readonly Line[];
  /** The most columns to take. */
  width?: number;
}

/** A key that closes a box with a value. */
export interface Choice<T> {
  keys: string[];
  label: string;
  value: T;
}

const DEFAULT_WIDTH = 72;

export const messageKeys: KeyTable<() => void> = {
  title: 'Message box',
  bindings: [{ keys: ['Enter', 'Escape'], help: 'dismiss', hint: 'dismiss', run: (close) => close() }],
};

/** Shows a message box. Resolves once it is dismissed. */
export function message(ui: ViewStack, content: Message): Promise<void> {
  const view: View = textBox(content, () => bind(messageKeys, () => ui.close(view)), [accent('Enter'), ' dismiss']);
  return ui.open(view);
}

export function showError(ui: ViewStack, error: unknown): Promise<void> {
  const [cause, ...cure] = describeError(error).split('\n');
  const advice = cure.map((line) => line.replace(/^ {2}/, ''));
  return message(ui, { title: 'That did not work', lines: [cause, ...(advice.length > 0 ? ['', ...advice] : [])] });
}

/** A box that is answered with one key. `Esc` gives `undefined`. */
export async function choose<T>(ui: ViewStack, content: Message, choices: Choice<T>[]): Promise<T | undefined> {
  let chosen: T | undefined;
  const keyFor = ({ keys, label, value }: Choice<T | undefined>): Key => ({
    keys,
    help: label,
    hint: label,
    enabled: true,
    run: () => {
      chosen = value;
      ui.close(view);
    },
  });
  const keys = [...choices, { keys: ['Escape'], label: 'cancel', value: undefined }].map(keyFor);
  const answers = choices.map((choice) => [accent(choice.keys[0]), ' ', choice.label]);
  const view = textBox(content, () => keys, joined(answers, '   '));
  await ui.open(view);
  return chosen;
}

/** Only `y` agrees, so that an `Enter` that was meant for something else cannot. */
export async function confirm(ui: ViewStack, content: Message & { yes?: string }): Promise<boolean> {
  const yes = { keys: ['y', 'Y'], label: content.yes ?? 'yes', value: true };
  return (await choose(ui, content, [yes, { keys: ['n', 'N'], label: 'no', value: false }])) ?? false;
}

/** Shows a box for as long as the work takes. Keys do nothing meanwhile. */
export async function busy<T>(ui: ViewStack, title: string, work: () => Promise<T>): Promise<T> {
  const view = textBox({ title, lines: [muted('Working…')] }, () => []);
  void ui.open(view);
  try {
    return await work();
  } finally {
    ui.close(view);
  }
}

function textBox({ title, lines, width = DEFAULT_WIDTH }: Message, keys: () => Key[], footer?: Line): View {
  const pager = new Pager();
  const footerRows = footer ? 2 : 0;
  let rows: Line[] = [];
  return {
    keys: () => [...keys(), ...bind(movementKeys, pager)],
    dialog(room) {
      rows = lines.flatMap((line) => wrap(line, Math.min(width, room.width)));
      const widest = rows.reduce((most, row) => Math.max(most, lineWidth(row)), lineWidth([title, '  ']));
      return { title, width: Math.max(widest, lineWidth(footer)), height: rows.length + footerRows };
    },
    draw(canvas) {
      pager.draw(canvas.part({ height: canvas.height - footerRows }), rows);
      canvas.line(canvas.height - 1, footer);
    },
    onMouse: (mouse) => pager.onMouse(mouse),
  };
}
