import type { Duplex } from 'node:stream';
import { SandmuxError } from '../../base/errors.ts';
import { ENTER_SCRIPT, START_SCRIPT } from '../../guest/container/protocol.ts';
import type { KernelLimits, Limits } from '../../limits/limits.ts';
import { Freezer } from '../linux/freeze.ts';
import { Gauges } from '../linux/gauges.ts';
import type { Contents, HostCommand, Sandbox, SandboxSpec, SandboxUsage, StartOptions } from '../runtime.ts';
import { Bridge, dial } from './bridge.ts';
import { callEngine, type Engine, findClient } from './engine.ts';
import { findInit, type GuestLink } from './guest-link.ts';
import { launch } from './launch.ts';
import { heldLimits, ignoredLimitWarnings, updateLimits } from './limits.ts';
import { lastError } from './problem.ts';
import { reftableWarning } from './reftable.ts';

/**
 * The container's main process is the guest, with the tunnel on its stdio. On pipes the guest starts the command and
 * the tunnel carries its streams, so one call of the engine does it all. A terminal takes an `exec` as well.
 */
export async function startContainer(engine: Engine, spec: SandboxSpec, options: StartOptions): Promise<Sandbox> {
  const writable = spec.mounts.filter((mount) => mount.writable).map((mount) => mount.source);
  const client = findClient(engine, options.env, writable);
  const bridge = new Bridge(spec.network.bridgedPorts, options);
  // Its helpers are the engine's init and the guest.
  const gauges = new Gauges(spec, 2);
  const { link, cgroup } = await launch(client, spec, options, (attempt) => bridge.serve(attempt.tunnel));
  try {
    const held = heldLimits(spec.limits, cgroup);
    for (const warning of ignoredLimitWarnings(engine, spec.limits, held)) options.warn(warning);
    const unreadable = await reftableWarning(link, spec);
    if (unreadable) options.warn(unreadable);
    const { exited } = await link.run(spec, options, bridge, execCommand(link, spec.dir, [START_SCRIPT], true));
    const sandbox = new ContainerSandbox(link, spec.dir, options.terminal, held, gauges, exited);
    gauges.attach(() => sandbox.rootPid).forEach(options.warn);
    return sandbox;
  } catch (error) {
    await link.close();
    throw error;
  }
}

class ContainerSandbox implements Sandbox {
  private init: { pid: number | undefined } | undefined;
  /** What holds it, while it is paused. */
  private paused: 'engine' | Freezer | undefined;

  constructor(
    private readonly link: GuestLink,
    private readonly dir: string,
    private readonly terminal: boolean,
    private held: KernelLimits,
    private readonly gauges: Gauges,
    readonly exited: Promise<number>,
  ) {}

  get rootPid(): number | undefined {
    this.init ??= { pid: findInit(this.link.name) };
    return this.init.pid;
  }

  usage(limits: Limits, onNews: () => void): SandboxUsage {
    return this.gauges.read(limits, onNews);
  }

  contents(): Contents | undefined {
    return this.gauges.contents(this.rootPid);
  }

  dial(port: number): Promise<Duplex> {
    return dial(this.link, port);
  }

  enter(argv: string[], terminal: boolean): HostCommand {
    if (this.paused === 'engine') {
      const { title } = this.link.client.engine;
      throw new SandmuxError(
        `${title} lets nothing into a paused container`,
        'Let it go on first, with `sandmux continue`.',
      );
    }
    return execCommand(this.link, this.dir, [ENTER_SCRIPT, ...argv], terminal);
  }

  signal(signal: NodeJS.Signals): void {
    this.link.tunnel.send({ type: 'signal', signal });
  }

  async pause(): Promise<void> {
    if (this.paused) return;
    try {
      await this.command('pause');
      this.paused = 'engine';
    } catch (error) {
      if (!this.rootPid) throw error;
      // A rootless engine has no freezer under cgroup v1, so signals have to do.
      this.paused = new Freezer(this.rootPid);
      await this.paused.pause();
    }
  }

  async resume(): Promise<void> {
    if (this.paused === 'engine') await this.command('unpause');
    else this.paused?.resume();
    this.paused = undefined;
  }

  async setLimits(limits: Limits): Promise<void> {
    const { client, name } = this.link;
    this.held = await updateLimits({ client, name, initPid: this.rootPid }, this.held, limits);
  }

  destroy(): Promise<void> {
    this.gauges.close();
    if (this.paused) return this.link.close('force');
    return this.link.close(this.terminal ? 'remove' : 'stop');
  }

  private async command(verb: 'pause' | 'unpause'): Promise<void> {
    const { client, name } = this.link;
    const { ok, output } = await callEngine(client, [verb, name]);
    if (!ok) throw new SandmuxError(`${client.engine.title} could not ${verb} the session: ${lastError(output)}`);
  }
}

function execCommand({ client, name }: GuestLink, dir: string, script: string[], terminal: boolean): HostCommand {
  const flags = [
    '--interactive',
    ...(terminal ? ['--tty'] : []),
    `--detach-keys=${client.engine.detachKeys(client.env)}`,
    `--workdir=${dir}`,
  ];
  return { file: client.file, args: ['exec', ...flags, name, '/bin/sh', ...script], env: client.env, cwd: '/' };
}
