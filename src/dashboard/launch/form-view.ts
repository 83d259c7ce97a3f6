import blessed, { type Widgets } from 'blessed';
import { describeError } from '../../base/errors.ts';
import { UntrustedError } from '../../config/trust.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { dismissStandby, openStandby, type Standby } from '../../sessions/standby.ts';
import { DialogFrame, dialogLook } from '../ui/dialog-frame.ts';
import type { Mouse, Point } from '../ui/input.ts';
import { bind, type Key, type KeyTable } from '../ui/keys.ts';
import { fieldKeys, TextField } from '../ui/text-field.ts';
import { bad, bold, type Line, muted, pointer, wrap } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import type { View } from '../ui/view.ts';
import { type Box, clamp, locate, place, show, wheelRows } from '../ui/widgets.ts';
import { ChoiceField } from './choice-field.ts';
import { completed, folderCandidates } from './completion.ts';
import { Form, type Row } from './form.ts';
import type { Launcher } from './launcher.ts';

/** `_selected` is the input that has the focus in the form, also while a dialog is in front of it. */
type FormElement = Box & Widgets.FormElement<unknown> & { _selected?: Box };

const DECLINED = "Not started, since you did not trust the project's sandbox.toml. Enter asks again.";
const WIDTH = 72;
const LABEL_WIDTH = 16;
const PROMPT_ROWS = 3;
const MORE = '↓ more: several agents or tries, until check, adopt';
const HOST_WARNING = 'No sandbox: it can read and change all that you can.';

export const formKeys: KeyTable<FormView> = {
  title: 'New session',
  bindings: [
    {
      keys: ['Enter'],
      help: 'start the session',
      hint: 'start',
      when: (view) => !view.planning,
      run: (view) => view.submit(),
    },
    { keys: ['Tab'], help: 'complete the directory, or next field', hint: 'next', run: (view) => view.tab() },
    { keys: ['Down'], help: 'next field', run: (view) => view.moveFocus(1) },
    { keys: ['Up', 'BTab'], help: 'previous field', run: (view) => view.moveFocus(-1) },
    {
      keys: ['Right', 'Space', 'Left'],
      help: 'change a choice; typing its start does too',
      hint: 'change',
      when: (view) => view.field instanceof ChoiceField,
      run: ({ field }, key) => field instanceof ChoiceField && field.step(key === 'Left' ? -1 : 1),
    },
    {
      keys: ['C-j'],
      help: 'new line in the prompt',
      when: (view) => view.field === view.form.prompt,
      run: (view) => view.onText('\n'),
    },
    { keys: ['Escape'], help: 'cancel', hint: 'cancel', pinned: true, run: (view) => view.close() },
  ],
};

/** The new-session form. Where a launch fails, it shows why, with all that was typed. */
export class FormView implements View {
  readonly element = blessed.form(dialogLook()) as FormElement;
  readonly overlay = true;
  readonly form: Form;
  /** From `Enter` until the launch is planned, unless the form is left before that. */
  planning = false;
  private readonly frame = new DialogFrame(this.element, 'New session');
  /** One for each of the form's rows. */
  private readonly inputs: Box[];
  private problem: string | undefined;
  /** Where the line stands that unfolds the rarer rows. */
  private moreRow = 0;
  private completing = false;
  /** Loads while the form is filled in. Absent once a launch has taken it. */
  private standby: Promise<Standby | undefined> | undefined;
  private dismiss: (() => void) | undefined;

  constructor(
    private readonly ui: Ui,
    cwd: string,
    private readonly launcher: Launcher,
  ) {
    this.form = new Form(ui.env, cwd);
    this.inputs = this.form.rows.map(({ field }) => {
      const widget = field === this.form.worktree ? blessed.checkbox : blessed.input;
      return Object.assign(widget({ parent: this.element, noOverflow: true }) as Box, { keyable: true });
    });
    this.element._selected = this.inputs[0];
  }

  get field(): Row['field'] | undefined {
    return this.form.rows[this.focus]?.field;
  }

  /** Resolves when the form has been left, or its launch has begun. */
  async open(): Promise<void> {
    const { env } = this.ui;
    this.standby = openStandby(env);
    await this.ui.open((close) => {
      this.dismiss = close;
      return this;
    });
    void this.standby?.then((unused) => dismissStandby(unused, env));
  }

  close(): void {
    this.planning = false;
    this.dismiss?.();
  }

  keys(): Key[] {
    const { field } = this;
    return [...bind(formKeys, this), ...(field instanceof TextField ? bind(fieldKeys, field) : [])];
  }

  /** The labels and the footer are the form's own content, beside and below its inputs. */
  draw(): Point | undefined {
    const rows = this.showRows();
    const footer = this.footer(Math.min(WIDTH, this.frame.room.width));
    const footerRows = 1 + Math.max(2, footer.length);
    // On a low screen the margin goes first, and then the prompt's further rows.
    const spare = this.frame.room.height - rows.length - footerRows;
    const lines: Line[] = spare >= PROMPT_ROWS ? [''] : [];
    for (const { label, field, input, focused } of rows) {
      const height = field === this.form.prompt ? clamp(1 + spare, 1, PROMPT_ROWS) : 1;
      place(input, { left: LABEL_WIDTH, top: lines.length, height });
      lines.push([pointer(focused), focused ? bold(label) : muted(label)], ...Array<Line>(height - 1).fill(''));
    }
    this.frame.resize({ width: WIDTH, height: lines.length + footerRows });
    this.moreRow = lines.length;
    show(this.element, [...lines, !this.form.unfolded && muted(`  ${MORE}`), ...footer]);
    const cursors = rows.map(({ field, input, focused }) => {
      if (field instanceof TextField) return field.draw(input);
      if (field === this.form.worktree) Object.assign(input, { checked: field.value === 'yes' });
      else show(input, [field.line(input.width, focused)]);
    });
    return cursors[rows.findIndex(({ focused }) => focused)];
  }

  onText(text: string): void {
    const { field } = this;
    if (field instanceof ChoiceField) field.type(text);
    else field?.insert(text);
    this.completing = field === this.form.dir;
  }

  onMouse(mouse: Mouse): void {
    const row = this.showRows().find(({ input }) => locate(input, { x: input.aleft, y: mouse.y }));
    const point = locate(this.element, mouse);
    if (!point || wheelRows(mouse)) return;
    if (point.y === this.moreRow) this.form.unfolded = true;
    if (!row) return;
    if (row.focused && row.field instanceof ChoiceField) return row.field.step(1);
    this.leaveField();
    this.element._selected = row.input;
  }

  /** A directory that was not typed in is whole already, so `Tab` passes through it. */
  tab(): void {
    const { dir } = this.form;
    if (!this.completing || (dir.text.endsWith('/') && this.form.dirExists)) return this.moveFocus(1);
    const longer = completed(dir.text, this.complete());
    if (longer === dir.text && this.form.dirExists) return this.moveFocus(1);
    dir.text = longer;
  }

  moveFocus(by: 1 | -1): void {
    this.leaveField();
    if (by > 0 && this.showRows().findLast(({ rare }) => !rare)?.focused) this.form.unfolded = true;
    this.showRows();
    if (by > 0) this.element.focusNext();
    else this.element.focusPrevious();
  }

  async submit(): Promise<void> {
    if (this.field === this.form.agent && this.form.isCustom && !this.form.command.text) return this.moveFocus(1);
    this.form.readSettings();
    this.problem = undefined;
    this.planning = true;
    try {
      const { form, launcher } = this;
      const group = form.group();
      const launches = group
        ? await launcher.planGroup(form.request(), group, form.agent.value)
        : [await launcher.plan(form.request(), await this.standby)];
      if (!this.planning) return;
      if (!group) this.standby = undefined;
      form.remember();
      this.close();
      launcher.start(launches).catch((error) => this.reopen(error));
    } catch (error) {
      this.problem = error instanceof UntrustedError ? DECLINED : describeError(error);
      this.planning = false;
    }
  }

  private reopen(error: unknown): void {
    this.problem = describeError(error);
    void this.open();
  }

  private get focus(): number {
    return this.inputs.findIndex((input) => input === this.element._selected);
  }

  private leaveField(): void {
    if (this.field === this.form.dir) this.form.readSettings();
    this.completing = false;
    this.problem = undefined;
  }

  /** Hides the inputs of the other rows, which the focus then passes over. */
  private showRows(): (Row & { input: Box; focused: boolean })[] {
    return this.form.rows.flatMap((row, index) => {
      const input = Object.assign(this.inputs[index] as Box, { hidden: row.hidden ?? false });
      return input.hidden ? [] : [{ ...row, input, focused: index === this.focus }];
    });
  }

  private footer(width: number): Line[] {
    const problem = this.problem ?? this.form.settingsProblem;
    if (problem) return wrap(bad(problem), width);
    const note = this.planning ? 'Starting…' : (this.folderNames() ?? this.form.rows[this.focus]?.note);
    const warning = isSandboxed({ runtime: this.form.runtime.value }) ? [] : [bad(HOST_WARNING)];
    return [...warning, ...wrap(muted(note), width)].slice(0, 2);
  }

  private complete(): string[] {
    return folderCandidates(this.form.dir.text, this.form.cwd, this.ui.env);
  }

  private folderNames(): string | undefined {
    if (!this.completing) return undefined;
    return this.complete()
      .map((path) => `${path.split('/').at(-2)}/`)
      .join('  ');
  }
}
