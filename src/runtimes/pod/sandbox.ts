import type { Duplex } from 'node:stream';
import { array, boolean, number, object, optional, string } from 'zod/mini';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { distFile, realPath } from '../../base/paths.ts';
import { spawnSync } from '../../base/spawn.ts';
import { printable } from '../../base/text.ts';
import { ENTER_SCRIPT, START_SCRIPT } from '../../guest/container/protocol.ts';
import { type KernelLimits, type Limits, WATCHED } from '../../limits/limits.ts';
import { Bridge, dial } from '../container/bridge.ts';
import { describeFailure } from '../container/guest.ts';
import { heldLimits } from '../container/limits.ts';
import { attempt } from '../linux/inside-view.ts';
import type { Contents, HostCommand, Sandbox, SandboxSpec, SandboxUsage, StartOptions } from '../runtime.ts';
import { PodGuest } from './guest-link.ts';
import { podMounts, type PodShape } from './layout.ts';
import { arrangeMounts } from './mounts.ts';
import { ask, type Question } from './protocol.ts';

const PATIENCE_MS = 15_000;
/** The supervisor does nothing else meanwhile. */
const BLOCKING_PATIENCE_MS = 3000;
const NEW_POD = 'Stop the session, and restart it once its pod has gone.';

const usageSchema = object({
  ...{ diskMb: optional(number()), memoryMb: optional(number()), processes: optional(number()) },
  isWriting: boolean(),
});
const contentsSchema = object({
  processes: array(
    object({
      ...{ pid: number(), parent: number(), group: number(), startedAt: number() },
      ...{ readsPipe: boolean(), id: string(), name: string() },
    }),
  ),
  ramDisks: array(object({ path: string(), bytes: number(), names: optional(array(string())) })),
});

/** Starts a guest in the agent's container, which proves the firewall and then runs the command as in any container. */
export async function startInPod(spec: SandboxSpec, shape: PodShape, options: StartOptions): Promise<Sandbox> {
  const isOpen = spec.network.mode === 'open';
  if (isOpen && shape.hasFirewall) throw new SandmuxError('this pod was made for a network that is not open', NEW_POD);
  const undoMounts = arrangeMounts(spec, shape, options.warn);
  let guest: PodGuest | undefined;
  const end = async (): Promise<void> => {
    await guest?.end();
    undoMounts();
  };
  try {
    guest = await PodGuest.start();
    const { limits } = spec;
    const leak = await askInTime({ type: 'begin', provesFirewall: !isOpen, limits, mounts: seenInside(shape) });
    if (leak) throw leakError(String(leak));
    const bridge = new Bridge(spec.network.bridgedPorts, options);
    bridge.serve(guest.tunnel);
    const outcome = await guest.prepare(spec, options.terminal);
    if (!outcome) throw new SandmuxError("the agent's container ended during the start", 'Restart the session.');
    if (outcome.type === 'failed') throw describeFailure(outcome, spec);
    const held = heldLimits(limits, outcome.cgroup);
    // A limit that was raised before a wake has not raised the container's.
    held.memoryMb &&= Math.min(held.memoryMb, Math.round((outcome.cgroup.memoryBytes ?? Infinity) / 2 ** 20));
    for (const warning of unheldLimitWarnings(limits, held)) options.warn(warning);
    const { exited } = await guest.run(spec, options, bridge, client('terminal', spec.dir, START_SCRIPT));
    return new PodSandbox(guest, spec.dir, held, exited, options.warn, end);
  } catch (error) {
    await end();
    throw error;
  }
}

class PodSandbox implements Sandbox {
  private measured: SandboxUsage = { isWriting: false };
  private isMeasuring = false;
  private hasWarned = false;
  private isPaused = false;

  constructor(
    private readonly guest: PodGuest,
    private readonly dir: string,
    private readonly held: KernelLimits,
    readonly exited: Promise<number>,
    private readonly warn: (text: string) => void,
    readonly destroy: () => Promise<void>,
  ) {}

  /** The guest's last answer. It is asked again, and `onNews` is called if the new one is over a limit. */
  usage(limits: Limits, onNews: () => void): SandboxUsage {
    const isWatched = [limits.diskMb, limits.memoryMb, limits.maxProcesses].some((limit) => limit !== null);
    if (isWatched && !this.isMeasuring) void this.measure(limits).then((isOver) => isOver && onNews());
    return this.measured;
  }

  /** Its callers decide on the spot, and an old list could miss a process. So a client asks, and is waited for. */
  contents(): Contents | undefined {
    const { file, args, env } = client('contents');
    const { stdout } = spawnSync(file, args, { env, timeout: BLOCKING_PATIENCE_MS, killSignal: 'SIGKILL' });
    return attempt(() => contentsSchema.parse(JSON.parse(stdout.toString())));
  }

  dial(port: number): Promise<Duplex> {
    return dial(this.guest, port);
  }

  enter(argv: string[], terminal: boolean): HostCommand {
    return client(terminal ? 'terminal' : 'pipes', this.dir, ENTER_SCRIPT, ...argv);
  }

  signal(signal: NodeJS.Signals): void {
    this.guest.tunnel.send({ type: 'signal', signal });
  }

  async pause(): Promise<void> {
    this.isPaused = true;
    await askInTime({ type: 'pause' });
  }

  async resume(): Promise<void> {
    if (this.isPaused) await askInTime({ type: 'resume' });
    this.isPaused = false;
  }

  /** The watchdog's limit can rise until it meets the container's, at which the kernel kills. */
  async setLimits({ memoryMb }: Limits): Promise<void> {
    const most = this.held.memoryMb;
    if (most === null || memoryMb === null || memoryMb <= most) return;
    throw new SandmuxError(
      `the memory of a running pod cannot be raised above ${WATCHED.memoryMb.format(most)}`,
      `Give --memory at most ${most}. For more, raise it in the profile. ${NEW_POD}`,
    );
  }

  private async measure(limits: Limits): Promise<boolean> {
    this.isMeasuring = true;
    try {
      this.measured = usageSchema.parse(await askInTime({ type: 'usage', limits }));
    } catch {
      if (!this.hasWarned && !this.guest.tunnel.closed) {
        this.warn("the agent's container gave no figures, so disk, memory and max_processes may not pause it");
      }
      this.hasWarned = true;
    }
    this.isMeasuring = false;
    const { diskMb = 0, memoryMb = 0, processes = 0 } = this.measured;
    const isOver = (used: number, limit: number | null): boolean => used > (limit ?? Infinity);
    return isOver(diskMb, limits.diskMb) || isOver(memoryMb, limits.memoryMb) || isOver(processes, limits.maxProcesses);
  }
}

async function askInTime(question: Question): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((_, reject) => (timer = setTimeout(reject, PATIENCE_MS, new Error('it did not answer'))));
  try {
    return await Promise.race([ask(question), late]);
  } catch (error) {
    throw new SandmuxError(`the agent's container failed: ${printable(describeError(error))}`, NEW_POD);
  } finally {
    clearTimeout(timer);
  }
}

function client(...args: string[]): HostCommand {
  const program = realPath(distFile('pod/client.cjs'));
  return { file: process.execPath, args: ['--v8-pool-size=1', program, ...args], env: {}, cwd: '/' };
}

/** The pod's mounts as the guest is to measure them: by their paths inside, and each folder once. */
function seenInside(shape: PodShape): SandboxSpec['mounts'] {
  const mounts = podMounts(shape);
  return mounts.map(({ source, target, writable }) => {
    const isFirst = mounts.find((other) => other.source === source)?.target === target;
    return { source: target, target, writable: writable && isFirst };
  });
}

function unheldLimitWarnings({ cpus, memoryMb, maxProcesses }: Limits, held: KernelLimits): string[] {
  const lacks = (setting: string): string => `The pod has no limit of its own for ${setting}`;
  return [
    cpus !== null && held.cpus === null && `${lacks('cpus')}, so it is not enforced.`,
    memoryMb !== null && held.memoryMb === null && `${lacks('memory')}, so only the watchdog enforces it.`,
    maxProcesses !== null && held.tasks === null && `${lacks('max_processes')}, so only the watchdog enforces it.`,
  ].filter((warning) => warning !== false);
}

function leakError(leak: string): SandmuxError {
  return new SandmuxError(
    `the network policy does not hold in this pod, so the agent was not started: ${printable(leak)}`,
    `The container "firewall" sets it. The image must have nft, and the cluster must run that unchanged. ${NEW_POD}\n` +
      'To go without a network policy, use a profile with network = "open".',
  );
}
