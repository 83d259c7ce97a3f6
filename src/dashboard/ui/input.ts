import type { ReadStream, WriteStream } from 'node:tty';

/** Keys have tmux's names: `a`, `A`, `Space`, `Enter`, `Escape`, `BSpace`, `BTab`, `Up`, `C-a`, `M-b`, `C-Left`. */
export type Input = { type: 'key'; key: string } | { type: 'paste'; text: string } | ({ type: 'mouse' } & Mouse);

export interface Point {
  x: number;
  y: number;
}

/** Its place counts from the screen's corner; `locate` makes it local. */
export interface Mouse extends Point {
  action: 'click' | 'double-click' | 'wheel-up' | 'wheel-down';
}

const SEQUENCE_WAIT_MS = 25;
const PASTE_WAIT_MS = 5000;
const DOUBLE_CLICK_MS = 400;
/** Mouse buttons, in SGR form, and bracketed paste. */
const MODES = [1000, 1006, 2004];
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const SEQUENCE = /^\x1b(?:\[([0-?]*)[ -/]*([@-~])|O([A-DFHP]))/;
const UNFINISHED = /^\x1b(\[[0-?]*|O)?$/;
const CONTROL_KEYS: Record<string, string> = {
  '\r': 'Enter',
  '\t': 'Tab',
  '\x1b': 'Escape',
  '\x7f': 'BSpace',
  '\b': 'BSpace',
  ' ': 'Space',
};
const LETTER_KEYS: Record<string, string> = {
  A: 'Up',
  B: 'Down',
  C: 'Right',
  D: 'Left',
  F: 'End',
  H: 'Home',
  P: 'F1',
  Z: 'BTab',
};
const NUMBER_KEYS: Record<string, string> = {
  1: 'Home',
  3: 'Delete',
  4: 'End',
  5: 'PageUp',
  6: 'PageDown',
  7: 'Home',
  8: 'End',
  11: 'F1',
};
const MOUSE_ACTIONS: Record<string, Mouse['action']> = { '<0': 'click', '<64': 'wheel-up', '<65': 'wheel-down' };

/** Reads keys, pastes and the mouse from the terminal, between `start` and `stop`. */
export class Keyboard {
  private rest = '';
  private timer: NodeJS.Timeout | undefined;
  private lastClick = { y: -1, at: 0 };

  constructor(
    private readonly stdin: ReadStream,
    private readonly stdout: WriteStream,
    private readonly onInput: (input: Input) => void,
  ) {}

  start(): void {
    this.stdin.setRawMode(true).setEncoding('utf8').on('data', this.read).resume();
    this.stdout.write(MODES.map((mode) => `\x1b[?${mode}h`).join(''));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.stdout.write(MODES.map((mode) => `\x1b[?${mode}l`).join(''));
    this.stdin.off('data', this.read).setRawMode(false).pause();
  }

  private readonly read = (data: string, final = false): void => {
    clearTimeout(this.timer);
    const { inputs, rest } = parseInput(this.rest + data, final);
    this.rest = rest;
    const wait = rest.startsWith(PASTE_START) ? PASTE_WAIT_MS : SEQUENCE_WAIT_MS;
    // On a busy machine the timer can be due while the rest is already there, so input gets one more turn.
    const giveUp = (): unknown => setImmediate(() => this.rest === rest && this.read('', true));
    if (rest) this.timer = setTimeout(giveUp, wait);
    for (const input of inputs) this.onInput(this.countClicks(input));
  };

  private countClicks(input: Input): Input {
    if (input.type !== 'mouse' || input.action !== 'click') return input;
    const double = input.y === this.lastClick.y && Date.now() - this.lastClick.at < DOUBLE_CLICK_MS;
    this.lastClick = { y: double ? -1 : input.y, at: Date.now() };
    return double ? { ...input, action: 'double-click' } : input;
  }
}

/**
 * Splits what the terminal sent into inputs. `rest` is the start of one that is not complete, unless `final` says that
 * no more will come. blessed's own parser drops keys from a burst and knows no paste.
 */
export function parseInput(data: string, final = false): { inputs: Input[]; rest: string } {
  const inputs: Input[] = [];
  let rest = data;
  while (rest && (final || !isUnfinished(rest))) {
    const [length, input] = readOne(rest);
    if (input) inputs.push(input);
    rest = rest.slice(length);
  }
  return { inputs, rest };
}

/** What a key types, if anything. */
export function typedText(key: string): string | undefined {
  if (key === 'Space') return ' ';
  return [...key].length === 1 ? key : undefined;
}

function isUnfinished(data: string): boolean {
  return data.startsWith(PASTE_START) ? !data.includes(PASTE_END) : UNFINISHED.test(data);
}

function readOne(data: string): [length: number, input?: Input] {
  if (data.startsWith(PASTE_START)) {
    const end = data.includes(PASTE_END) ? data.indexOf(PASTE_END) : data.length;
    const text = data.slice(PASTE_START.length, end).replace(/\r\n?/g, '\n');
    return [end + PASTE_END.length, { type: 'paste', text }];
  }
  const sequence = SEQUENCE.exec(data);
  if (sequence) return [sequence[0].length, readSequence(sequence[1] ?? '', sequence[2] ?? sequence[3] ?? '')];
  const [first = '', second] = data;
  if (first === '\x1b' && second && second !== '\x1b') {
    return [1 + second.length, { type: 'key', key: `M-${keyName(second)}` }];
  }
  return [first.length, { type: 'key', key: keyName(first) }];
}

function readSequence(parameters: string, final: string): Input | undefined {
  const [first = '', second = '1', third = ''] = parameters.split(';');
  if (first.startsWith('<')) {
    const action = final === 'M' ? MOUSE_ACTIONS[first] : undefined;
    return action && { type: 'mouse', action, x: Number(second) - 1, y: Number(third) - 1 };
  }
  const name = final === '~' ? NUMBER_KEYS[first] : LETTER_KEYS[final];
  const modifiers = Number(second) - 1;
  // Terminals differ in whether Alt or Ctrl with an arrow means "by word", so both are given as Ctrl.
  return name ? { type: 'key', key: modifiers & 0b110 ? `C-${name}` : name } : undefined;
}

function keyName(char: string): string {
  return CONTROL_KEYS[char] ?? (char < ' ' ? `C-${String.fromCharCode(char.charCodeAt(0) + 64).toLowerCase()}` : char);
}
