import { describeError } from '../../base/errors.ts';
import { UntrustedError } from '../../config/trust.ts';
import {
  bad,
  bind,
  type Canvas,
  completed,
  completeFolders,
  fieldKeys,
  type Key,
  type KeyTable,
  type Line,
  listRow,
  type Mouse,
  muted,
  type Size,
  TextField,
  type Ui,
  type View,
  wheelRows,
  wrap,
} from '../ui/index.ts';
import { ChoiceField } from './choice-field.ts';
import { Form, type Row } from './form.ts';
import type { Launcher } from './launcher.ts';

const DECLINED = "Not started, since you did not trust the project's sandbox.toml. Enter asks again.";
const WIDTH = 72;
const LABEL_WIDTH = 13;
const PROMPT_ROWS = 3;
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
  readonly form: Form;
  /** From `Enter` until the launch is planned, unless the form is left before that. */
  planning = false;
  private focus = 0;
  private problem: string | undefined;
  private completing = false;
  private footer: Line[] = [];
  private places: Canvas[] = [];

  constructor(
    private readonly ui: Ui,
    cwd: string,
    private readonly launcher: Launcher,
  ) {
    this.form = new Form(ui.env, cwd);
  }

  get field(): Row['field'] | undefined {
    return this.form.rows[this.focus]?.field;
  }

  keys(): Key[] {
    const { field } = this;
    return [...bind(formKeys, this), ...(field instanceof TextField ? bind(fieldKeys, field) : [])];
  }

  dialog(room: Size): Size & { title: string } {
    const problem = this.problem ?? this.form.settingsProblem;
    const note = this.planning ? 'Starting…' : (this.folderNames() ?? this.form.rows[this.focus]?.note);
    const width = Math.min(WIDTH, room.width);
    const warning = this.form.runtime.value === 'host' ? [bad(HOST_WARNING)] : [];
    this.footer = problem ? wrap(bad(problem), width) : [...warning, ...wrap(muted(note), width)].slice(0, 2);
    const fields = this.form.rows.length + PROMPT_ROWS - 1;
    return { title: 'New session', width: WIDTH, height: fields + 2 + Math.max(2, this.footer.length) };
  }

  draw(canvas: Canvas): void {
    let y = 1;
    this.places = this.form.rows.map(({ label, field }, index) => {
      const place = canvas.part({ y, height: field === this.form.prompt ? PROMPT_ROWS : 1 });
      const focused = index === this.focus;
      const value = place.part({ x: LABEL_WIDTH });
      place.line(0, listRow(focused ? label : muted(label), focused));
      if (field instanceof TextField) field.draw(value, focused);
      else if (field === this.form.worktree) value.line(0, field.value === 'yes' ? '[x]' : '[ ]');
      else value.line(0, field.line(value.width, focused));
      y += place.height;
      return place;
    });
    canvas.lines(this.footer, y + 1);
  }

  onText(text: string): void {
    const { field } = this;
    if (field instanceof ChoiceField) field.type(text);
    else field?.insert(text);
    this.completing = field === this.form.dir;
  }

  onMouse(mouse: Mouse): void {
    const index = this.places.findIndex((place) => place.locate(mouse));
    if (index < 0 || wheelRows(mouse)) return;
    const { field } = this;
    if (index === this.focus && field instanceof ChoiceField) field.step(1);
    else this.moveFocus(index - this.focus);
  }

  /** A directory that was not typed in is whole already, so `Tab` passes through it. */
  tab(): void {
    const { dir } = this.form;
    if (!this.completing || (dir.text.endsWith('/') && this.form.dirExists)) return this.moveFocus(1);
    const longer = completed(dir.text, this.complete());
    if (longer === dir.text && this.form.dirExists) return this.moveFocus(1);
    dir.text = longer;
  }

  moveFocus(by: number): void {
    if (this.field === this.form.dir) this.form.readSettings();
    const count = this.form.rows.length;
    this.focus = (this.focus + by + count) % count;
    this.completing = false;
    this.problem = undefined;
  }

  async submit(): Promise<void> {
    if (this.field === this.form.agent && this.form.rows[1]?.field === this.form.command && !this.form.command.text) {
      return this.moveFocus(1);
    }
    this.form.readSettings();
    this.problem = undefined;
    this.planning = true;
    try {
      const launch = await this.launcher.plan(this.form.request());
      if (!this.planning) return;
      this.close();
      this.launcher.start(launch).catch((error) => this.reopen(error));
    } catch (error) {
      this.problem = error instanceof UntrustedError ? DECLINED : describeError(error);
      this.planning = false;
    }
  }

  private reopen(error: unknown): void {
    this.problem = describeError(error);
    void this.ui.open(this);
  }

  close(): void {
    this.planning = false;
    this.ui.close(this);
  }

  private complete(): string[] {
    return completeFolders(this.ui.env, this.form.cwd)(this.form.dir.text);
  }

  private folderNames(): string | undefined {
    if (!this.completing) return undefined;
    return this.complete()
      .map((path) => `${path.split('/').at(-2)}/`)
      .join('  ');
  }
}
