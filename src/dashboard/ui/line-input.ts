import { describeError } from '../../base/errors.ts';
import { completed, type Completer } from './completion.ts';
import { bind, type KeyTable } from './keys.ts';
import { fieldKeys, TextField } from './text-field.ts';
import { bad, type Line, muted, wrap } from './text.ts';
import type { Ui } from './ui.ts';
import type { View } from './view.ts';

export interface LineOptions {
  title: string;
  text?: string;
  /** Shown below the text. */
  note?: Line;
  placeholder?: string;
  complete?: Completer;
  /** Called on `Enter`. If it throws, the box stays open with the text and shows why. */
  accept?(text: string): unknown;
}

const WIDTH = 64;
const FOOTER_ROWS = 8;

export const lineKeys: KeyTable<{ accept(): unknown; cancel(): void; complete?(): void }> = {
  title: 'One-line question',
  bindings: [
    { keys: ['Enter'], help: 'accept', hint: 'accept', run: (it) => it.accept() },
    { keys: ['Tab'], help: 'complete', hint: 'complete', when: (it) => !!it.complete, run: (it) => it.complete?.() },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', run: (it) => it.cancel() },
  ],
};

/** Asks for one line of text. `Esc` gives `undefined`. */
export async function askLine(ui: Ui, options: LineOptions): Promise<string | undefined> {
  const { title, text, note, placeholder, complete } = options;
  const field = new TextField(text, { placeholder });
  let answer: string | undefined;
  let remark: Line = muted(note);
  let footer: Line[] = [];
  const actions = {
    async accept(): Promise<void> {
      try {
        await options.accept?.(field.text);
        answer = field.text;
        ui.close(view);
      } catch (error) {
        remark = bad(describeError(error));
      }
    },
    cancel: () => ui.close(view),
    complete:
      complete &&
      ((): void => {
        const candidates = complete(field.text);
        field.text = completed(field.text, candidates);
        remark = muted(candidates.length > 1 ? candidates.join('  ') : note);
      }),
  };
  const view: View = {
    keys: () => [...bind(lineKeys, actions), ...bind(fieldKeys, field)],
    dialog(room) {
      const rows = wrap(remark, Math.min(WIDTH, room.width)).slice(0, FOOTER_ROWS);
      footer = rows.flat().length > 0 ? ['', ...rows] : [];
      return { title, width: WIDTH, height: 1 + footer.length };
    },
    draw(canvas) {
      field.draw(canvas.part({ height: 1 }));
      canvas.lines(footer, 1);
    },
    onText: (typed) => field.insert(typed),
    onMouse: (mouse) => field.onMouse(mouse),
  };
  await ui.open(view);
  return answer;
}
