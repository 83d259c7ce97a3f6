import { type IPty, spawn } from 'node-pty';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from '../base/errors.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import type { Attached, HostCommand } from './runtime.ts';

/** What node-pty has on Unix, beyond its typings. */
type UnixPty = IPty & { fd: number; ptsName: string; setEncoding(encoding: string): void };

/** Far more than a pty holds. It bounds the last read where something that was left behind goes on writing. */
const MAX_DRAIN_BYTES = 1024 * 1024;

/** A command on a node-pty terminal, byte-exact in both directions. */
export class Pty implements Attached {
  readonly pid: number;
  readonly exited: Promise<number>;
  private readonly pty: UnixPty;
  private writing: Promise<void> | undefined;
  private ended = false;

  constructor(
    { file, args, env, cwd }: HostCommand,
    size: { columns: number; rows: number },
    private readonly onData: (data: Buffer) => void,
  ) {
    // Only with UTF-8 does node-pty set `iutf8`. Reading as Latin-1 afterwards keeps every byte as it is.
    this.pty = spawn(file, args, { env, cwd, name: env.TERM, cols: size.columns, rows: size.rows }) as UnixPty;
    this.pty.setEncoding('latin1');
    this.pty.onData((text) => onData(Buffer.from(text, 'latin1')));
    this.pid = this.pty.pid;
    const finish = this.keepLastOutput();
    this.exited = new Promise((resolve) => {
      this.pty.onExit(({ exitCode, signal }) => {
        finish();
        resolve(signal ? 128 + signal : exitCode);
      });
    });
  }

  /** Writes at once where there is room. node-pty's own `write` would spin while the command is not reading. */
  write(data: Buffer): Promise<void> {
    const written = this.writing ? this.writing.then(() => this.writeAll(data)) : this.writeAll(data);
    this.writing = written;
    return written.then(() => {
      if (this.writing === written) this.writing = undefined;
    });
  }

  resize(columns: number, rows: number): void {
    if (!this.ended) this.pty.resize(columns, rows);
  }

  setFlowing(flowing: boolean): void {
    if (flowing) this.pty.resume();
    else if (!this.ended) this.pty.pause();
  }

  private async writeAll(data: Buffer): Promise<void> {
    for (let offset = 0, pause = 1; offset < data.length && !this.ended;) {
      try {
        offset += writeSync(this.pty.fd, data, offset);
        pause = 1;
      } catch (error) {
        if (errorCode(error) !== 'EAGAIN') return;
        await delay(pause);
        pause = Math.min(pause * 2, 100);
      }
    }
  }

  /**
   * Node takes the hang-up of the last slave for the end of the data, and drops what is still unread. So a slave is held
   * open until the command has ended and the master has been read dry.
   */
  private keepLastOutput(): () => void {
    const child = identify(this.pid);
    let slave: number | undefined = openSync(this.pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
    const finish = (): void => {
      this.ended = true;
      process.off('SIGCHLD', check);
      if (slave !== undefined) closeSync(slave);
      slave = undefined;
    };
    const check = (): void => {
      if (this.ended || isAlive(child)) return;
      this.ended = true;
      this.pty.resume();
      setImmediate(() => {
        if (slave !== undefined) this.drain();
        finish();
      });
    };
    process.on('SIGCHLD', check);
    setImmediate(check);
    return finish;
  }

  private drain(): void {
    try {
      for (let total = 0, count = 1; count > 0 && total < MAX_DRAIN_BYTES; total += count) {
        const chunk = Buffer.allocUnsafe(65536);
        count = readSync(this.pty.fd, chunk);
        this.onData(chunk.subarray(0, count));
      }
    } catch {
      // EAGAIN: it is dry.
    }
  }
}
