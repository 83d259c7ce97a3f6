import { bind, type KeyTable } from '../ui/keys.ts';
import { fieldKeys, TextField } from '../ui/text-field.ts';
import { accent } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import { box, show } from '../ui/widgets.ts';
import type { Board } from './board.ts';

export const filterKeys: KeyTable<{ board: Board; close(): void }> = {
  title: 'Filter',
  bindings: [
    { keys: ['Enter'], help: 'keep the filter', hint: 'keep', run: ({ close }) => close() },
    {
      keys: ['Escape'],
      help: 'drop the filter',
      hint: 'cancel',
      run: ({ board, close }) => {
        board.setFilter('');
        close();
      },
    },
    { keys: ['Up', 'Down'], help: 'select', run: ({ board }, key) => board.move(key === 'Up' ? -1 : 1) },
  ],
};

/** Puts a field over the main screen's second row. The list follows each key. */
export function openFilter(ui: Ui, board: Board): Promise<void> {
  const placeholder = 'name, status, agent, profile, branch or project';
  const field = new TextField(board.filter, { placeholder, onChange: (text) => board.setFilter(text) });
  const element = box({ top: 1, height: 1 });
  const input = box({ parent: element, left: 3 });
  return ui.open((close) => ({
    element,
    overlay: true,
    keys: () => [...bind(filterKeys, { board, close }), ...bind(fieldKeys, field)],
    draw() {
      show(element, [accent(' /')]);
      return field.draw(input);
    },
    onText: (text) => field.insert(text),
  }));
}
