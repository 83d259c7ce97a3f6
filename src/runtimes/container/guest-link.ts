import { spawn } from 'node:child_process';
import type { Report, Request } from '../../guest/container/protocol.ts';
import { Tunnel } from '../../guest/tunnel/tunnel.ts';
import type { Client } from './engine.ts';
import { removeContainer, removeOnDeath } from './removal.ts';

type ReportOf<Type> = Extract<Report, { type: Type }>;

const KEPT_OUTPUT = 8192;
const PATIENCE_MS = 1500;

/** One `run` of the engine, and the tunnel over its stdio to the guest inside. */
export class GuestLink {
  readonly tunnel: Tunnel<Report, Request>;
  /** The engine's exit code, which it gives once the container is gone. */
  readonly ended: Promise<number>;
  /** The end of what the engine and the guest wrote on stderr. */
  output = '';
  private readonly reports = new Map<Report['type'], Promise<Report>>();
  private readonly kill: () => void;
  private readonly disarm: () => void;
  private closing: Promise<void> | undefined;

  constructor(
    readonly client: Client,
    readonly name: string,
    args: string[],
  ) {
    // In a session of its own, it is not hit by a Ctrl-C or a hang-up that is meant for the command.
    const engine = spawn(client.file, args, { env: client.env, cwd: '/', detached: true });
    this.disarm = removeOnDeath(client, name);
    this.kill = () => void engine.kill('SIGKILL');
    this.tunnel = new Tunnel('host', engine.stdout, engine.stdin);
    engine.stderr.setEncoding('utf8').on('data', (text) => (this.output = (this.output + text).slice(-KEPT_OUTPUT)));
    engine.on('error', (error) => (this.output += error.message));
    this.ended = new Promise((resolve) => engine.on('close', (code) => resolve(code ?? 125)));
    for (const type of ['ready', 'started', 'exited', 'failed'] as const) {
      const first = new Promise<Report>((resolve) => {
        this.tunnel.on('message', (report) => report.type === type && resolve(report));
      });
      this.reports.set(type, first);
    }
  }

  /** The guest's first report of that type. It never settles if there is none. */
  report<Type extends Report['type']>(type: Type): Promise<ReportOf<Type>> {
    return this.reports.get(type) as Promise<ReportOf<Type>>;
  }

  /** Ends the container. The guest does that by itself when the tunnel closes, unless it is paused or tampered with. */
  close({ force = false } = {}): Promise<void> {
    this.closing ??= this.end(force);
    return this.closing;
  }

  private async end(force: boolean): Promise<void> {
    this.tunnel.close();
    if (force || (await this.endedWithin(PATIENCE_MS)) !== 0) {
      await removeContainer(this.client, this.name);
      if ((await this.endedWithin(PATIENCE_MS)) === undefined) this.kill();
    }
    this.disarm();
  }

  private endedWithin(ms: number): Promise<number | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(undefined), ms);
      void this.ended.then((code) => {
        clearTimeout(timer);
        resolve(code);
      });
    });
  }
}
