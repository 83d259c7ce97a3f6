import type { Socket } from 'node:net';
import { Transform } from 'node:stream';
import { SandmuxError } from '../../../base/errors.ts';
import { type ChildProcessWithoutNullStreams, spawn } from '../../../base/spawn.ts';
import { writablePlaces } from '../../../base/writable-places.ts';
import { attend } from '../../../guest/mcp/attend.ts';
import { Scrubber } from '../../../network/broker/scrubber.ts';
import { hostCommand } from '../../../pipeline/mcp/host-command.ts';
import type { ProgramServer } from '../../../pipeline/mcp/plan.ts';
import type { Supervised } from '../../core/feature.ts';
import { MASK, type Reports } from './reports.ts';
import { withoutRoots } from './roots.ts';

/**
 * Becomes the server, and leaves a shell in its process group that ends that group once descriptor 3 closes. The
 * supervisor holds the other end, so this happens also when it is killed.
 */
const TETHERED = `( { trap '' TERM; read _ <&3; kill -TERM 0; sleep 2; kill -KILL 0; } </dev/null >/dev/null 2>&1 & )
exec "$@" 3<&-`;

/** How long a server has to finish its answers after its agent has said all. */
const PARTING_MS = 2000;
const MOST_RUNNING = 64;

/** Runs a server on the host for each connection from the sandbox, which chooses nothing but the socket. */
export class HostServers {
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly session: Supervised,
    private readonly secrets: string[],
    private readonly reports: Reports,
  ) {}

  start(server: ProgramServer, socket: Socket): void {
    this.reports.firstPrompt.noteStart(server.name);
    try {
      if (this.running.size >= MOST_RUNNING) throw new SandmuxError(`${MOST_RUNNING} servers are running already`);
      const ended: Promise<unknown> = this.run(server, socket).then(() => this.running.delete(ended));
      this.running.add(ended);
    } catch (error) {
      const output = error instanceof SandmuxError ? (error.cure ?? '') : '';
      this.reports.report(server, { what: `was not started: ${(error as Error).message}`, output });
      socket.destroy();
    }
  }

  /** For after their sockets have been closed. */
  async close(): Promise<void> {
    await Promise.all(this.running);
  }

  private run(server: ProgramServer, socket: Socket): Promise<unknown> {
    const { plan, env: callerEnv } = this.session;
    // Since the launch, another sandbox may have been given a folder that it runs from.
    const { file, args, env, cwd } = hostCommand(server, callerEnv, writablePlaces(plan, callerEnv));
    const options = { env, cwd, detached: true, stdio: Array<'pipe'>(4).fill('pipe') };
    const child = spawn('/bin/sh', ['-c', TETHERED, 'sh', file, ...args], options) as ChildProcessWithoutNullStreams;
    const tether = child.stdio[3]?.on('error', () => undefined);
    let isCut = false;
    const cut = (): void => {
      isCut = true;
      tether?.destroy();
    };
    socket.once('close', cut).once('end', () => setTimeout(cut, PARTING_MS).unref());
    const output = scrubbing(this.secrets);
    output.pipe(socket).once('finish', () => socket.destroy());
    const input = socket.pipe(withoutRoots()).once('error', () => socket.destroy());
    return attend(child, { input, output }, (failure) => isCut || this.reports.report(server, failure)).then(() => {
      cut();
      child.stdout.unpipe(output).destroy();
      output.end();
    });
  }
}

/** A tool's answer may repeat the server's token, as in an error. */
function scrubbing(secrets: string[]): Transform {
  const scrubber = new Scrubber(secrets.map((secret) => [secret, MASK]));
  return new Transform({ transform: (chunk: Buffer, _encoding, done) => done(null, scrubber.next(chunk)) });
}
