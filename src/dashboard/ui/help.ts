import { bind, type Key, keyLabels, type KeyTable } from './keys.ts';
import { movementKeys, Pager } from './scrolling.ts';
import { accent, fit, type Line, lineWidth } from './text.ts';
import type { View, ViewStack } from './view.ts';

const COLUMN_GAP = 3;

export const helpKeys: KeyTable<() => void> = {
  title: 'Help',
  bindings: [{ keys: ['Escape', 'Enter', '?', 'q', 'F1'], help: 'close', hint: 'close', run: (close) => close() }],
};

/** The key that every view has. Where `?` would be text, only `F1` is left. */
export function helpKey(ui: ViewStack, view: View): Key[] {
  const keys = view.onText ? ['F1'] : ['?', 'F1'];
  const hint = view.dialog && !view.onText ? undefined : 'help';
  const run = (): Promise<void> => showHelp(ui, [...view.keys().filter(({ enabled }) => enabled || !view.dialog), key]);
  const key: Key = { keys, help: 'help', hint, pinned: !view.onText, enabled: true, run };
  return [key];
}

function showHelp(ui: ViewStack, keys: Key[]): Promise<void> {
  const pager = new Pager();
  let lines: Line[] = [];
  const view: View = {
    keys: () => [...bind(helpKeys, () => ui.close(view)), ...bind(movementKeys, pager)],
    dialog(room) {
      const half = Math.ceil(keys.length / 2);
      const [left, right] = [table(keys.slice(0, half)), table(keys.slice(half))];
      const paired = left.map((line, index) => [fit(line, widest(left) + COLUMN_GAP), right[index]]);
      lines = keys.length > room.height && widest(paired) <= room.width ? paired : table(keys);
      return { title: 'Keys', width: widest(lines), height: lines.length };
    },
    draw: (canvas) => pager.draw(canvas, lines),
    onMouse: (mouse) => pager.onMouse(mouse),
  };
  return ui.open(view);
}

function table(keys: Key[]): Line[] {
  const labels = keys.map((key) => keyLabels(key.keys).join(' '));
  return keys.map((key, index) => [fit(accent(labels[index]), widest(labels) + 2), key.help]);
}

function widest(lines: Line[]): number {
  return Math.max(0, ...lines.map(lineWidth));
}
