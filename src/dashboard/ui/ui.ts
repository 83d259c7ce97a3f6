import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { keysOf, showError } from './dialogs.ts';
import { type Input, Keyboard, typedText } from './input.ts';
import { HINT_GAP, hintsFor, type Key } from './keys.ts';
import { openScreen, type Screen } from './screen.ts';
import { joined, type Line, lineWidth } from './text.ts';
import type { View, ViewStack } from './view.ts';
import { type Box, box, group, INSET, inside, locate, show, wheelRows } from './widgets.ts';

const FLASH_MS = 8000;
/** How long keys that were typed ahead wait for an action to open its next view. */
const TYPE_AHEAD_MS = 3000;

/** A blessed screen that shows a stack of views, above a line for news and the hint bar. */
export class Ui implements ViewStack {
  /** Shows in the line for news while there is none. */
  activity: Line;
  private readonly screen: Screen;
  private readonly body: Box;
  private readonly footer: Box;
  private readonly keyboard = new Keyboard(process.stdin, process.stdout, (input) => this.enqueue(input));
  private readonly stack: View[] = [];
  /** The actions that are under way, each with the depth of the stack at its start. */
  private readonly actions = new Set<{ depth: number }>();
  private inputs = Promise.resolve();
  private wake: (() => void) | undefined;
  private flashed: { line: Line; timer: NodeJS.Timeout } | undefined;
  private hints: ReturnType<typeof hintsFor> = [];
  private drawing: NodeJS.Immediate | undefined;
  private active = true;

  constructor(readonly env: Env) {
    this.screen = openScreen(process.stdout, !env.NO_COLOR);
    this.body = group({ parent: this.screen, bottom: 2 });
    this.footer = box({ parent: this.screen, bottom: 0, height: 2, padding: INSET });
    this.keyboard.start();
    process.stdout.on('resize', this.resize);
    process.on('exit', this.destroy);
  }

  open<T = void>(build: (close: (answer?: T) => void) => View): Promise<T | undefined> {
    return new Promise((resolve) => {
      const view = build((answer) => {
        if (!this.stack.includes(view)) return;
        this.stack.splice(this.stack.indexOf(view), 1);
        view.element.destroy();
        resolve(answer);
        this.restack(view);
      });
      this.stack.push(view);
      this.body.append(view.element);
      this.restack(view);
    });
  }

  /** Asks for a new frame. Needed only for a change that no input caused. */
  render(): void {
    this.drawing ??= setImmediate(() => this.draw());
  }

  /** Takes that line away, if it still shows. */
  unflash(line: Line): void {
    if (line && this.flashed?.line === line) this.flash(undefined);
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
    this.screen.leave();
    try {
      return await work();
    } finally {
      this.active = true;
      this.screen.enter();
      this.keyboard.start();
      process.off('SIGINT', ignore).off('SIGQUIT', ignore);
      this.render();
    }
  }

  readonly destroy = (): void => {
    process.off('exit', this.destroy).stdout.off('resize', this.resize);
    this.active = false;
    this.keyboard.stop();
    this.screen.destroy();
  };

  private readonly resize = (): void => {
    if (!this.active) return;
    this.screen.program.csr(0, this.screen.rows - 1);
    this.screen.realloc();
    this.render();
  };

  private restack({ overlay }: View): void {
    if (!overlay) this.flash(undefined);
    const base = this.stack.findLastIndex((view) => !view.overlay);
    this.stack.forEach(({ element }, index) => (element.hidden = index < base));
    this.changed();
  }

  private draw(): void {
    this.drawing = undefined;
    if (!this.active || this.stack.length === 0) return;
    const cursor = this.stack.map((view) => (view.element.hidden ? undefined : view.draw())).at(-1);
    this.hints = hintsFor(this.keys(), inside(this.footer).width);
    const hints = this.hints.map(({ line }) => line);
    show(this.footer, [this.flashed?.line ?? this.activity, joined(hints, HINT_GAP)]);
    this.screen.clearRegion(0, this.screen.cols, 0, this.screen.rows);
    this.screen.render();
    const { program } = this.screen;
    if (cursor) program.cup(cursor.y, cursor.x);
    if (cursor) program.showCursor();
    else program.hideCursor();
  }

  private keys(): Key[] {
    const view = this.stack.at(-1);
    return view ? keysOf(this, view).filter((key) => key.enabled) : [];
  }

  private hintAt(x: number): string | undefined {
    let left = 0;
    for (const { key, line } of this.hints) {
      if (x >= left && x < left + lineWidth(line)) return key;
      left += lineWidth([line, HINT_GAP]);
    }
    return undefined;
  }

  private enqueue(input: Input): void {
    this.inputs = this.inputs.then(() => this.dispatch(input));
  }

  private async dispatch(input: Input): Promise<void> {
    const view = this.stack.at(-1);
    if (input.type === 'key') return this.press(input.key, view);
    if (input.type === 'paste') return this.act(() => view?.onText?.(input.text));
    const point = locate(this.footer, input);
    const key = point?.y === 1 && input.action === 'click' && this.hintAt(point.x);
    if (key) return this.press(key, view);
    return this.act(() => (view?.onMouse ? view.onMouse(input) : view?.movable?.move(wheelRows(input))));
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
