import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { isatty } from 'node:tty';
import type { Env } from '../../base/env.ts';
import { findHostProgram } from '../../base/programs.ts';
import { spawnSync } from '../../base/spawn.ts';
import { inspectConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { NotRunningError } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';
import type { CallOptions } from '../../sites/caller.ts';
import { callSite } from '../../sites/client.ts';
import { splitKeys } from '../../supervisor/features/interaction/keys.ts';
import { createOutputFilter } from '../../supervisor/terminal/filter/feature.ts';
import { wakeSession } from '../hibernation.ts';
import { shellAtSite, type Size, type TerminalNote } from './terminal-at-site.ts';

/** Undoes what the other end may have left on: scroll region, mouse, paste, focus, keyboard, cursor, colour. */
const RESET_MODES =
  '\x1b7\x1b[r\x1b8\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?1004l\x1b[>4m\x1b[?25h\x1b[0m';

/** This process's terminal, joined to one at a site for the time of a call. Keys typed at any other time are held. */
export class RemoteTerminal {
  onKeys?: (keys: Buffer) => void;
  rewriteKeys = (keys: Buffer): Buffer => keys;
  /** In Latin-1. */
  held = '';
  private joined?: { stream: Duplex; note(note: TerminalNote): void };

  constructor(
    private readonly session: Session,
    private readonly env: Env,
  ) {
    process.stdin.setRawMode(true);
    // Node's raw mode still turns LF into CR LF.
    spawnSync(findHostProgram('stty', {}) ?? 'stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
    process.stdin.on('data', this.passKeys).resume();
    process.stdout.on('resize', this.passSize);
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** `handedOver` has the first of the held keys, where the call itself brings those to the site. */
  async join<T>(call: (options: CallOptions) => Promise<T>, handedOver = ''): Promise<T> {
    const filter = outputFilter(this.session, this.env);
    let opened: typeof this.joined;
    const onReady = (): void => {
      const keys = this.held.slice(handedOver.length);
      [this.joined, this.held] = [opened, ''];
      // The size may have changed while the terminal there was being opened.
      this.passSize();
      this.type(Buffer.from(keys, 'latin1'));
    };
    const stream: CallOptions['stream'] = (bytes, note) => {
      opened = { stream: bytes, note };
      bytes.on('data', (data: Buffer) => process.stdout.write(filter(data)));
      return finished(bytes, { writable: false });
    };
    try {
      return await call({ stream, onNote: onReady });
    } catch (error) {
      process.stdout.write(RESET_MODES);
      throw error;
    } finally {
      this.joined = undefined;
    }
  }

  type(keys: Buffer): void {
    if (!this.joined) this.held += splitKeys(keys.toString('latin1')).keys;
    else if (keys.length > 0 && this.joined.stream.writable) this.joined.stream.write(keys);
  }

  tell(note: TerminalNote): void {
    this.joined?.note(note);
  }

  close(): void {
    process.stdout.off('resize', this.passSize);
    process.stdin.off('data', this.passKeys).pause().setRawMode(false);
  }

  private readonly passKeys = (keys: Buffer): void => {
    this.type(this.rewriteKeys(keys));
    this.onKeys?.(keys);
  };

  private readonly passSize = (): void => this.tell({ size: this.size });
}

/** `shell` for a session at a site. Gives the command's exit code. */
export async function shellAt(
  found: Session,
  argv: string[],
  env: Env,
  onKeys?: (keys: Buffer) => void,
): Promise<number> {
  if (!found.running) throw new NotRunningError(found.name);
  const session = await wakeSession(found, env);
  if (!isatty(0) || !isatty(1)) return shellOnPipes(session, argv, env);
  const terminal = Object.assign(new RemoteTerminal(session, env), { onKeys });
  const call = (options: CallOptions): Promise<number> =>
    callSite(env, session, shellAtSite, { argv, size: terminal.size }, options);
  return terminal.join(call).finally(() => terminal.close());
}

async function shellOnPipes(session: Session, argv: string[], env: Env): Promise<number> {
  const [out, errors] = [process.stdout, process.stderr].map((to) => {
    const filter = to.isTTY ? outputFilter(session, env) : (data: Buffer): Buffer => data;
    return (data: Buffer) => to.write(filter(data));
  }) as [(data: Buffer) => boolean, (data: Buffer) => boolean];
  // A reader that has had enough, as `head` has, ends the command.
  const unread = new AbortController();
  process.stdout.once('error', () => unread.abort());
  const stream = (bytes: Duplex): Promise<void> => {
    process.stdin.pipe(bytes);
    bytes.on('data', (data: Buffer) => out(data) || bytes.pause());
    process.stdout.on('drain', () => bytes.resume());
    return finished(bytes, { writable: false });
  };
  const onNote = (note: unknown): unknown => errors(Buffer.from(String(note), 'base64'));
  return callSite(env, session, shellAtSite, { argv }, { stream, onNote, signal: unread.signal })
    .catch((error: unknown) => (unread.signal.aborted ? 141 : Promise.reject(error)))
    .finally(() => process.stdin.unpipe().destroy());
}

/** The site filters a sandbox's output too, but is not trusted to. */
function outputFilter({ request, profile }: Session, env: Env): (data: Buffer) => Buffer {
  try {
    return createOutputFilter(resolveProfile(inspectConfig(env, request.dir).config, profile).settings);
  } catch {
    return createOutputFilter({ clipboard: false });
  }
}
