import { describeError } from '../../base/errors.ts';
import { editExternally } from './external-editor.ts';
import { bind, type KeyTable } from './keys.ts';
import { confirm } from './message.ts';
import { fieldKeys, TextField } from './text-field.ts';
import { bad, type Line, muted, wrap } from './text.ts';
import type { Ui } from './ui.ts';
import type { View } from './view.ts';

export interface EditorOptions {
  title: string;
  text?: string;
  /** Shown below the text. */
  note?: Line;
  placeholder?: string;
  /** `Enter` sends, as in a chat, instead of breaking the line. */
  enterSends?: boolean;
  /** Called on saving. If it throws, the editor stays open with the text and shows why. */
  accept?(text: string): unknown;
}

interface Editor {
  ui: Ui;
  field: TextField;
  enterSends: boolean;
  save(): Promise<void>;
  cancel(): Promise<void>;
}

const SIZE = { width: 100, height: 24 };

export const editorKeys: KeyTable<Editor> = {
  title: 'Editor',
  bindings: [
    { keys: ['Enter'], help: 'send a prompt', hint: 'send', when: (it) => it.enterSends, run: (it) => it.save() },
    { keys: ['C-s'], help: 'save', hint: 'save', when: (it) => !it.enterSends, run: (it) => it.save() },
    { keys: ['Enter'], help: 'new line', when: (it) => !it.enterSends, run: ({ field }) => field.insert('\n') },
    {
      keys: ['C-j', 'M-Enter'],
      help: 'new line in a prompt',
      hint: 'new line',
      when: (it) => it.enterSends,
      run: ({ field }) => field.insert('\n'),
    },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', pinned: true, run: (it) => it.cancel() },
    {
      keys: ['C-o'],
      help: 'open in $EDITOR',
      hint: '$EDITOR',
      run: async ({ ui, field }) => (field.text = await editExternally(ui, field.text)),
    },
    // A terminal without bracketed paste sends these for the text's own tabs and line breaks.
    { keys: ['Tab', 'C-j'], help: 'tab; new line', run: ({ field }, key) => field.insert(key === 'Tab' ? '\t' : '\n') },
    { keys: ['Up', 'C-p'], help: 'up', run: ({ field }) => field.moveRows(-1) },
    { keys: ['Down', 'C-n'], help: 'down', run: ({ field }) => field.moveRows(1) },
    { keys: ['PageUp'], help: 'a page up', run: ({ field }) => field.moveRows(-field.pageRows) },
    { keys: ['PageDown'], help: 'a page down', run: ({ field }) => field.moveRows(field.pageRows) },
  ],
};

/** Opens the multi-line editor. Resolves with the text once it is saved, or `undefined` if it was left. */
export async function editText(ui: Ui, options: EditorOptions): Promise<string | undefined> {
  const { title, text = '', note, placeholder, enterSends = false } = options;
  const field = new TextField(text, { multiline: true, placeholder });
  let saved: string | undefined;
  let problem: Line;
  const editor: Editor = {
    ui,
    field,
    enterSends,
    async save() {
      try {
        await options.accept?.(field.text);
        saved = field.text;
        ui.close(view);
      } catch (error) {
        problem = bad(describeError(error));
      }
    },
    async cancel() {
      const question = { title: 'Discard what you typed?', lines: ['It has not been saved.'], yes: 'discard' };
      if (field.text === text || (await confirm(ui, question))) ui.close(view);
    },
  };
  const view: View = {
    keys: () => [...bind(editorKeys, editor), ...bind(fieldKeys, field)],
    dialog: () => ({ title, ...SIZE, ...(enterSends && { height: SIZE.height / 2 }) }),
    draw(canvas) {
      const footer = problem || note ? wrap(problem ?? muted(note), canvas.width).slice(0, canvas.height / 2) : [];
      field.draw(canvas.part({ height: canvas.height - footer.length }));
      canvas.lines(footer, canvas.height - footer.length);
    },
    onText: (typed) => field.insert(typed),
    onMouse: (mouse) => field.onMouse(mouse),
  };
  await ui.open(view);
  return saved;
}
