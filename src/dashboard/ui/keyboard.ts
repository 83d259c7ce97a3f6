import type { ReadStream, WriteStream } from 'node:tty';
import { type Input, parseInput, PASTE_START } from './input.ts';

const SEQUENCE_WAIT_MS = 25;
const PASTE_WAIT_MS = 5000;
const DOUBLE_CLICK_MS = 400;
/** Mouse buttons, in SGR form, and bracketed paste. */
const MODES = [1000, 1006, 2004];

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
