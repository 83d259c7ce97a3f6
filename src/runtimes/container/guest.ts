import type { Readable, Writable } from 'node:stream';
import { CommandNotFoundError, SandmuxError } from '../../base/errors.ts';
import type { Failure, Report, Request } from '../../guest/container/protocol.ts';
import { Tunnel } from '../../guest/tunnel/tunnel.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import type { HostCommand, SandboxSpec, StartOptions } from '../runtime.ts';
import type { Bridge } from './bridge.ts';

type ReportOf<Type> = Extract<Report, { type: Type }>;

/** The supervisor's end of the tunnel to a guest, in an engine's container or a pod's. */
export class Guest {
  readonly tunnel: Tunnel<Report, Request>;
  private readonly reports = new Map<Report['type'], Promise<Report>>();

  /** `ended` is an exit code, which comes once the guest is gone. */
  constructor(
    input: Readable,
    output: Writable,
    readonly ended: Promise<number>,
  ) {
    this.tunnel = new Tunnel('host', input, output);
    for (const type of ['ready', 'started', 'exited', 'failed'] as const) {
      const first = new Promise<Report>((resolve) => {
        this.tunnel.on('message', (report) => report.type === type && resolve(report));
      });
      this.reports.set(type, first);
    }
  }

  /** Tells it what to run, which on pipes also starts that. `undefined` means that it ended without an answer. */
  prepare(spec: SandboxSpec, terminal: boolean): Promise<ReportOf<'ready' | 'failed'> | undefined> {
    const { argv, dir, env, extraPath = [], network } = spec;
    this.tunnel.send({ type: 'start', argv, dir, env, extraPath, terminal, bridgedPorts: network.bridgedPorts });
    return Promise.race([this.report('ready'), this.report('failed'), this.ended.then(() => undefined)]);
  }

  /** Resolves once the command runs. On a terminal it is started by `starter`, which runs `START_SCRIPT` inside. */
  async run(
    spec: SandboxSpec,
    options: StartOptions,
    bridge: Bridge,
    starter: HostCommand,
  ): Promise<{ exited: Promise<number> }> {
    const exited = options.terminal ? options.attach(starter).exited : this.pipedExit(bridge);
    const outcome = await Promise.race([this.report('started'), this.report('failed'), exited.then(() => undefined)]);
    if (outcome?.type === 'failed') throw describeFailure(outcome, spec);
    return { exited };
  }

  /** Where the guest never reports, as when the container was killed, `ended` tells why. */
  private async pipedExit(bridge: Bridge): Promise<number> {
    const reported = this.report('exited').then(({ code }) => Number(code) & 255);
    const code = await Promise.race([reported, this.ended.then((outerCode) => outerCode || 137)]);
    await bridge.drained();
    return code;
  }

  /** The guest's first report of that type. It never settles if there is none. */
  private report<Type extends Report['type']>(type: Type): Promise<ReportOf<Type>> {
    return this.reports.get(type) as Promise<ReportOf<Type>>;
  }
}

export function describeFailure(failure: Failure, { argv, image }: SandboxSpec): SandmuxError {
  if (failure.reason === 'not-found') {
    const other = image === OFFICIAL_IMAGE ? 'one that has it' : 'one that has it, or unset it for the official image';
    return new CommandNotFoundError(
      `the image ${image} has no command "${argv[0]}"`,
      `Install it in an image built on this one, and set \`image\` to ${other}.`,
    );
  }
  if (failure.reason === 'no-shell') {
    return new SandmuxError(
      `the image ${image} has no /bin/sh`,
      'A session on a terminal needs one. Use another image.',
    );
  }
  const detail = failure.reason === 'other' ? failure.detail : 'your files belong to another user in there';
  return new SandmuxError(`the command could not be started in the container: ${detail}`);
}
