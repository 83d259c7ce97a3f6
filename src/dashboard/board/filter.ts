import type { Controls } from '../controls.ts';
import { accent, bind, fieldKeys, type Key, type KeyTable, TextField, type View } from '../ui/index.ts';
import type { Board } from './board.ts';

export const filterKeys: KeyTable<{ board: Board; field: TextField; close(): void }> = {
  title: 'Filter',
  bindings: [
    { keys: ['Enter'], help: 'keep the filter', hint: 'keep', run: ({ close }) => close() },
    {
      keys: ['Escape'],
      help: 'drop the filter',
      hint: 'cancel',
      run: ({ field, close }) => {
        field.text = '';
        close();
      },
    },
    { keys: ['Up', 'Down'], help: 'select', run: ({ board }, key) => board.move(key === 'Up' ? -1 : 1) },
  ],
};

/** The main screen with a field in its second row. The list follows each key. */
export function openFilter(dashboard: Controls): Promise<void> {
  const { ui, board } = dashboard;
  const field = new TextField(board.filter, { placeholder: 'name, status, agent, profile, branch or project' });
  const filtering = (key: Key): Key => ({
    ...key,
    run(name) {
      key.run(name);
      board.setFilter(field.text);
    },
  });
  const close = (): void => ui.close(view);
  const view: View = {
    keys: () => [...bind(filterKeys, { board, field, close }), ...bind(fieldKeys, field)].map(filtering),
    draw(canvas) {
      dashboard.draw(canvas);
      canvas.line(1, [accent(' / '), ' '.repeat(Math.max(0, canvas.width - 3))]);
      field.draw(canvas.part({ x: 3, y: 1, height: 1 }));
    },
    onText(text) {
      field.insert(text);
      board.setFilter(field.text);
    },
  };
  return ui.open(view);
}
