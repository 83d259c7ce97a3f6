import type { EventEmitter } from 'node:events';
import { findHostProgram } from '../../base/programs.ts';
import { spawnSync } from '../../base/spawn.ts';
import { Pty } from '../../runtimes/pty.ts';
import type { Attached, HostCommand } from '../../runtimes/runtime.ts';
import type { Events, SessionTerminal } from '../core/feature.ts';

/** Undoes the modes that a command which was killed may have left on: mouse, paste, focus, keyboard, cursor, colour. */
const RESET_MODES = '\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?1004l\x1b[>4m\x1b[?25h\x1b[0m';

/** Joins this process's terminal to a command on a pty of its own, so that a sandbox never holds the user's terminal. */
export class Relay implements SessionTerminal {
  private pty: Pty | undefined;
  private readonly filters: ((data: Buffer) => Buffer)[] = [];
  private readonly captors: ((data: Buffer) => void)[] = [];
  private rewrite = (data: Buffer): Buffer => data;
  private holds = 0;
  private exitCode: number | undefined;

  constructor(private readonly events: EventEmitter<Events>) {
    // After a hang-up both fail, and the signal ends the session.
    for (const stream of [process.stdin, process.stdout]) stream.on('error', () => undefined);
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  attach(command: HostCommand): Attached {
    process.stdin.setRawMode(true);
    // Node's raw mode still turns LF into CR LF, which would move a cursor that was only meant to go down.
    spawnSync(findHostProgram('stty', {}) ?? 'stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
    this.pty = new Pty(command, this, (data) => this.passOutput(data));
    this.pty.setFlowing(this.holds === 0);
    void this.pty.exited.then((code) => (this.exitCode = code));
    process.stdin.on('data', this.passInput).resume();
    process.stdout.on('resize', this.passSize);
    return this.pty;
  }

  /** Gives the terminal back as it was. */
  close(): void {
    if (!this.pty) return;
    process.stdout.off('resize', this.passSize);
    process.stdin.off('data', this.passInput).pause();
    if (this.exitCode === undefined || this.exitCode > 128) this.show(RESET_MODES);
    process.stdin.setRawMode(false);
    this.pty = undefined;
  }

  async type(data: string | Buffer): Promise<void> {
    await this.pty?.write(typeof data === 'string' ? Buffer.from(data) : data);
  }

  /** Passes keys on as the user's own, also while they are captured. */
  press(data: Buffer): void {
    const rewritten = this.rewrite(data);
    if (rewritten.length > 0) void this.type(rewritten);
    this.events.emit('input', data);
  }

  show(data: string): void {
    process.stdout.write(data);
  }

  /** Most programs draw everything again only when their size changes. */
  redraw(): void {
    this.pty?.resize(Math.max(1, this.columns - 1), this.rows);
    setTimeout(() => this.pty?.resize(this.columns, this.rows), 250).unref();
  }

  filter(transform: (data: Buffer) => Buffer): void {
    this.filters.push(transform);
  }

  /** Changes what comes from the user's terminal on its way in. What sandmux types itself is not changed. */
  rewriteInput(transform: (data: Buffer) => Buffer): void {
    this.rewrite = transform;
  }

  captureKeys(listener: (data: Buffer) => void): () => void {
    this.captors.push(listener);
    return once(() => this.captors.splice(this.captors.indexOf(listener), 1));
  }

  holdOutput(): () => void {
    this.holds++;
    this.pty?.setFlowing(false);
    return once(() => {
      this.holds--;
      this.pty?.setFlowing(this.holds === 0);
    });
  }

  private passOutput(raw: Buffer): void {
    const data = this.filters.reduce((filtered, transform) => transform(filtered), raw);
    if (data.length === 0) return;
    process.stdout.write(data);
    this.events.emit('output', data);
  }

  private readonly passInput = (data: Buffer): void => {
    const captor = this.captors.at(-1);
    if (captor) captor(data);
    else this.press(data);
  };

  private readonly passSize = (): void => {
    this.pty?.resize(this.columns, this.rows);
    this.events.emit('resize', this.columns, this.rows);
  };
}

function once(action: () => unknown): () => void {
  let done = false;
  return () => {
    if (!done) action();
    done = true;
  };
}
