import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../base/errors.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { decodeText } from '../../base/text-file.ts';
import { DialogFrame, dialogLook } from './dialog-frame.ts';
import { confirm } from './dialogs.ts';
import { bind, type KeyTable } from './keys.ts';
import { fieldKeys, TextField } from './text-field.ts';
import { bad, type Line, muted, plainText, wrap } from './text.ts';
import type { Ui } from './ui.ts';
import { box, inside, place, show } from './widgets.ts';

interface EditorOptions {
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

const EDITOR_SIZE = { width: 100, height: 24 };
const LINE_WIDTH = 64;
const NOTE_ROWS = 8;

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

export const lineKeys: KeyTable<Editor> = {
  title: 'One-line question',
  bindings: [
    { keys: ['Enter'], help: 'accept', hint: 'accept', run: (it) => it.save() },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', run: (it) => it.cancel() },
  ],
};

/** Opens the multi-line editor. Resolves with the text once it is saved, or `undefined` if it was left. */
export function editText(ui: Ui, options: EditorOptions): Promise<string | undefined> {
  return openEditor(ui, options, true);
}

/** Asks for one line of text. `Esc` gives `undefined`. */
export function askLine(ui: Ui, options: Omit<EditorOptions, 'enterSends'>): Promise<string | undefined> {
  return openEditor(ui, options, false);
}

function openEditor(ui: Ui, options: EditorOptions, multiline: boolean): Promise<string | undefined> {
  const { title, text = '', note, placeholder, enterSends = false } = options;
  const field = new TextField(text, { multiline, placeholder });
  const frame = new DialogFrame(box({ ...dialogLook(), valign: 'bottom' }), title);
  const input = box({ parent: frame.element });
  let remark: Line = muted(note);
  return ui.open<string>((close) => {
    const editor: Editor = {
      ui,
      field,
      enterSends,
      async save() {
        try {
          await options.accept?.(field.text);
          close(field.text);
        } catch (error) {
          remark = bad(describeError(error));
        }
      },
      async cancel() {
        const question = { title: 'Discard what you typed?', lines: ['It has not been saved.'], yes: 'discard' };
        if (!multiline || field.text === text || (await confirm(ui, question))) close();
      },
    };
    return {
      element: frame.element,
      overlay: true,
      keys: () => [...bind(multiline ? editorKeys : lineKeys, editor), ...bind(fieldKeys, field)],
      draw() {
        const width = Math.min(multiline ? EDITOR_SIZE.width : LINE_WIDTH, frame.room.width);
        const remarks = plainText(remark) ? wrap(remark, width).slice(0, NOTE_ROWS) : [];
        const lineHeight = remarks.length > 0 ? 2 + remarks.length : 1;
        frame.resize({ width, height: multiline ? EDITOR_SIZE.height / (enterSends ? 2 : 1) : lineHeight });
        const { height } = inside(frame.element);
        const rows = multiline ? Math.max(height - remarks.length, Math.ceil(height / 2)) : 1;
        place(input, { height: rows });
        show(frame.element, remarks.slice(0, height - rows));
        return field.draw(input);
      },
      onText: (typed) => field.insert(typed),
      onMouse: (mouse) => field.onMouse(input, mouse),
    };
  });
}

/** Lets the user change the text in `$VISUAL` or `$EDITOR`. */
async function editExternally(ui: Ui, text: string): Promise<string> {
  const { runEditor } = await import('../../base/run.ts');
  const folder = mkdtempSync(join(ensureRuntimeDir(ui.env), 'edit-'));
  const file = join(folder, 'text.md');
  try {
    writeFileSync(file, text);
    await ui.lendTerminal(() => runEditor(file, ui.env));
    const bytes = readFileSync(file);
    if (bytes.equals(Buffer.from(text))) return text;
    // Most editors end the last line whether asked to or not.
    const edited = decodeText(bytes, file);
    return text.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
