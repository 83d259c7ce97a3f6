import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { Display } from './display.ts';
import { helpKey } from './help.ts';
import { type Hint, hintAt, layOutHints } from './hints.ts';
import { type Input, typedText } from './input.ts';
import { Keyboard } from './keyboard.ts';
import type { Key } from './keys.ts';
import { showError } from './message.ts';
import type { Line } from './text.ts';
import type { View } from './view.ts';

const FLASH_MS = 8000;
/** How long keys that were typed ahead wait for an action to open its next view. */
const TYPE_AHEAD_MS = 3000;

/** The terminal, showing a stack of views. */
export class Ui {
  private readonly display: Display;
  private readonly keyboard = new Keyboard(process.stdin, process.stdout, (input) => this.enqueue(input));
  private readonly stack: { view: View; closed(): void }[] = [];
  /** The actions that are under way, each with the depth of the stack at its start. */
  private readonly actions = new Set<{ depth: number }>();
  private inputs = Promise.resolve();
  private wake: (() => void) | undefined;
  private flashed: { line: Line; timer: NodeJS.Timeout } | undefined;
  private hints: Hint[] = [];
  private drawing: NodeJS.Immediate | undefined;
  private active = true;

  constructor(readonly env: Env) {
    this.display = new Display(!env.NO_COLOR);
    this.keyboard.start();
    process.stdout.on('resize', this.resize);
    process.on('exit', this.destroy);
  }

  /** Puts a view on top. Resolves once it has been closed. */
  open(view: View): Promise<void> {
    return new Promise((closed) => {
      if (!view.dialog) this.flash(undefined);
      this.stack.push({ view, closed });
      this.changed();
    });
  }

  close(view: View): void {
    const index = this.stack.findIndex((entry) => entry.view === view);
    if (index >= 0 && !view.dialog) this.flash(undefined);
    if (index >= 0) this.stack.splice(index, 1)[0]?.closed();
    this.changed();
  }

  /** Asks for a new frame. Needed only for a change that no input caused. */
  render(): void {
    this.drawing ??= setImmediate(() => this.draw());
  }

  /** Shows one line above the hint bar, for some seconds or until another screen shows. */
  flash(line: Line): void {
    clearTimeout(this.flashed?.timer);
    this.flashed = line ? { line, timer: setTimeout(() => this.flash(undefined), FLASH_MS).unref() } : undefined;
    this.render();
  }

  /** Does work that keys do not wait for. What it throws is shown in a message box. */
  background(work: () => unknown): void {
    void this.attempt(work);
  }

  /** Gives the terminal to another program for the time of the work. */
  async lendTerminal<T>(work: () => Promise<T>): Promise<T> {
    // Ctrl-C in that program reaches this process too.
    const ignore = (): void => {};
    process.on('SIGINT', ignore).on('SIGQUIT', ignore);
    this.active = false;
    this.keyboard.stop();
    this.display.leave();
    try {
      return await work();
    } finally {
      this.active = true;
      this.display.enter();
      this.keyboard.start();
      process.off('SIGINT', ignore).off('SIGQUIT', ignore);
      this.render();
    }
  }

  readonly destroy = (): void => {
    process.off('exit', this.destroy).stdout.off('resize', this.resize);
    this.active = false;
    this.keyboard.stop();
    this.display.destroy();
  };

  private readonly resize = (): void => {
    if (this.active) this.display.reset();
    this.render();
  };

  private draw(): void {
    this.drawing = undefined;
    const views = this.stack.map((entry) => entry.view);
    if (!this.active || views.length === 0) return;
    this.hints = layOutHints(this.keys(), this.display.size.width - 2);
    this.display.draw(views, this.flashed?.line, this.hints);
  }

  private keys(): Key[] {
    const view = this.stack.at(-1)?.view;
    return view ? [...view.keys(), ...helpKey(this, view)].filter((key) => key.enabled) : [];
  }

  private enqueue(input: Input): void {
    this.inputs = this.inputs.then(() => this.dispatch(input));
  }

  private async dispatch(input: Input): Promise<void> {
    const view = this.stack.at(-1)?.view;
    if (input.type === 'key') return this.press(input.key, view);
    if (input.type === 'paste') return this.act(() => view?.onText?.(input.text));
    const hint =
      input.y === this.display.size.height - 1 && input.action === 'click' && hintAt(this.hints, input.x - 1);
    return hint ? this.press(hint.key, view) : this.act(() => view?.onMouse?.(input));
  }

  private async press(key: string, view: View | undefined): Promise<void> {
    const find = (name: string): Key | undefined => this.keys().find(({ keys }) => keys.includes(name));
    const binding = find(key);
    if (binding) return this.act(() => binding.run(key));
    if (key === 'C-c') return this.press('Escape', view);
    // Alt with a key, and Esc followed at once by that key, are the same bytes.
    if (key.startsWith('M-')) {
      await this.press('Escape', view);
      return this.dispatch({ type: 'key', key: key.slice(2) });
    }
    const text = typedText(key);
    if (text) await this.attempt(() => view?.onText?.(text));
  }

  /** Runs an action, and holds back later input until it has ended or waits for the user in a view of its own. */
  private async act(work: () => unknown): Promise<void> {
    const action = { depth: this.stack.length };
    this.actions.add(action);
    void this.attempt(work).then(() => {
      this.actions.delete(action);
      this.changed();
    });
    const patience = setTimeout(() => {
      this.actions.clear();
      this.changed();
    }, TYPE_AHEAD_MS).unref();
    await nextTurn();
    while ([...this.actions].some(({ depth }) => depth >= this.stack.length)) {
      await new Promise<void>((resolve) => (this.wake = resolve));
      await nextTurn();
    }
    clearTimeout(patience);
  }

  private async attempt(work: () => unknown): Promise<void> {
    try {
      const outcome = work();
      this.render();
      await outcome;
    } catch (error) {
      void showError(this, error);
    }
    this.render();
  }

  private changed(): void {
    this.wake?.();
    this.render();
  }
}
