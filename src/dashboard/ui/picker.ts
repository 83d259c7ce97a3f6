import { bind, type KeyTable } from './keys.ts';
import { List, movementKeys } from './scrolling.ts';
import { fit, type Line, lineWidth, muted } from './text.ts';
import type { Ui } from './ui.ts';
import type { View } from './view.ts';

export interface Option<T> {
  label: Line;
  note?: Line;
  value: T;
}

export const pickerKeys: KeyTable<(accepted: boolean) => void> = {
  title: 'Picker',
  bindings: [
    { keys: ['Enter'], help: 'choose', hint: 'choose', run: (finish) => finish(true) },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', run: (finish) => finish(false) },
  ],
};

/** Lets the user choose from a list. `Esc` gives `undefined`. */
export async function pick<T>(
  ui: Ui,
  { title, options, initial }: { title: string; options: Option<T>[]; initial?: T },
): Promise<T | undefined> {
  const list = new List(() => options);
  list.move(options.findIndex((option) => option.value === initial));
  const labelWidth = Math.max(0, ...options.map((option) => lineWidth(option.label)));
  const row = ({ label, note }: Option<T>): Line => (note ? [fit(label, labelWidth + 2), muted(note)] : label);
  const width = Math.max(lineWidth(title), ...options.map((option) => lineWidth(row(option)))) + 2;
  let chosen: T | undefined;
  const finish = (accepted: boolean): void => {
    chosen = accepted ? list.selected?.value : undefined;
    ui.close(view);
  };
  const view: View = {
    keys: () => [...bind(pickerKeys, finish), ...bind(movementKeys, list)],
    dialog: () => ({ title, width, height: options.length }),
    draw: (canvas) => list.draw(canvas, row),
    onMouse: (mouse) => list.onMouse(mouse) && finish(true),
  };
  await ui.open(view);
  return chosen;
}
