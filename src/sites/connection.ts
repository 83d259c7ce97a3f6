import type { Duplex, Readable } from 'node:stream';
import type { infer as Infer } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { type ChildProcessWithoutNullStreams, spawn } from '../base/spawn.ts';
import { parseJson } from '../base/stored.ts';
import { printable } from '../base/text.ts';
import { Tunnel } from '../guest/tunnel/tunnel.ts';
import { UnreachableError, updateCure } from './errors.ts';
import { type Beat, GREETING_MARK, greetingSchema, keepPulse, PROTOCOL, VERSION } from './protocol.ts';

const SILENT_BEATS = 4;
const GREETING_MS = 30_000;
const MAX_NOISE = 64 * 1024;
const KEPT_STDERR = 4000;

export interface Transport {
  site: string;
  /** A program that ends up running `sandmux site serve`, with its stdin and stdout. */
  argv: [string, ...string[]];
  env: Env;
  /** Says why the program ended, from the end of its stderr. */
  explain(stderr: string, exitCode: number | null): { cause: string; cure?: string; isRefusal?: boolean };
  /** Closes the connection once it has carried no call for this long. */
  idleMs?: number;
}

type Greeting = Infer<typeof greetingSchema>;

/** The stream to one server, which carries any number of calls. */
export class ServerConnection {
  /** Settles, with the reason, when the connection has ended. */
  readonly closed: Promise<UnreachableError>;
  readonly version: string;
  private readonly tunnel: Tunnel<Beat, Beat>;
  private clockOffset: number;
  private calls = 0;
  private idleTimer?: NodeJS.Timeout;

  /** Resolves once the server has answered. It throws `UnreachableError`. */
  static async open(transport: Transport): Promise<ServerConnection> {
    const { site, argv, env } = transport;
    const child = spawn(argv[0], argv.slice(1), { env, cwd: '/' });
    const ended = reasonForEnd(child, transport);
    const timer = setTimeout(() => child.kill(), GREETING_MS);
    const greeted = await Promise.race([readGreeting(child.stdout), ended]).finally(() => clearTimeout(timer));
    if (greeted instanceof Error) throw greeted;
    if (greeted?.protocol === PROTOCOL) return new ServerConnection(child, transport, greeted, ended);
    child.kill();
    const other = greeted ? `sandmux ${printable(greeted.version)}` : 'a sandmux';
    throw new UnreachableError(`${site} has ${other}, which this one, ${VERSION}, cannot talk to`, updateCure(site));
  }

  private constructor(
    child: ChildProcessWithoutNullStreams,
    private readonly transport: Transport,
    { version, now }: Greeting,
    ended: Promise<UnreachableError>,
  ) {
    this.version = printable(version);
    this.clockOffset = now - Date.now();
    this.closed = ended;
    this.tunnel = new Tunnel('laptop', child.stdout, child.stdin);
    this.tunnel.on('channel', (_target, channel) => channel.destroy());
    this.tunnel.on('message', (beat) => Number.isFinite(beat.now) && (this.clockOffset = beat.now - Date.now()));
    // One that is ending by itself gets a moment to say why.
    this.tunnel.once('close', () => (child.stdout.readableEnded ? setTimeout(() => child.kill(), 1000) : child.kill()));
    keepPulse(this.tunnel, child.stdout, SILENT_BEATS);
    child.stdout.resume();
    this.count(0);
  }

  get isOpen(): boolean {
    return !this.tunnel.closed;
  }

  /** The stream for one call. */
  open(): Duplex {
    this.count(1);
    return this.tunnel.open('call').once('close', () => this.count(-1));
  }

  /** What the site's clock says at that time of ours, or a little less. */
  siteTime(time: number): number {
    return time + this.clockOffset;
  }

  close(): void {
    this.tunnel.close();
  }

  private count(change: number): void {
    const { idleMs } = this.transport;
    this.calls += change;
    clearTimeout(this.idleTimer);
    if (idleMs !== undefined && this.calls === 0) this.idleTimer = setTimeout(() => this.close(), idleMs).unref();
  }
}

function reasonForEnd(child: ChildProcessWithoutNullStreams, { site, explain }: Transport): Promise<UnreachableError> {
  let stderr = '';
  child.stdin.on('error', () => undefined);
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR)));
  return new Promise((resolve) => {
    const end = (exitCode: number | null): void => {
      const { cause, cure, isRefusal }: ReturnType<Transport['explain']> = child.killed
        ? { cause: 'it does not answer', cure: 'sandmux keeps trying while it has sessions there.' }
        : explain(printable(stderr.replaceAll('\r', '')).trim(), exitCode);
      resolve(Object.assign(new UnreachableError(`${site} is unreachable: ${cause}`, cure), { isRefusal }));
    };
    child.once('error', (error) => ((stderr = error.message), end(null)));
    child.once('close', end);
    // A process that it has started, such as a shared connection of ssh's, may keep the pipes open.
    child.once('exit', (exitCode) => setTimeout(end, 200, exitCode));
  });
}

/** Leaves the stream paused, just after the greeting. Gives nothing for one that cannot be read. */
function readGreeting(stdout: Readable): Promise<Greeting | undefined> {
  const line = new RegExp(`\n${GREETING_MARK}([^\n]*)\n`);
  let seen = '';
  return new Promise((resolve) => {
    const onData = (chunk: Buffer): void => {
      seen = seen.slice(-MAX_NOISE) + chunk.toString('latin1');
      const match = line.exec(seen);
      if (!match) return;
      stdout.pause().off('data', onData);
      stdout.unshift(Buffer.from(seen.slice(match.index + match[0].length), 'latin1'));
      resolve(greetingSchema.safeParse(parseJson(match[1] ?? '')).data);
    };
    stdout.on('data', onData);
  });
}
