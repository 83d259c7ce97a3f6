import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CommandNotFoundError } from '../../base/errors.ts';
import { readIfExists } from '../../base/files.ts';
import { poll } from '../../base/poll.ts';
import { identify, isAlive } from '../../base/process-identity.ts';
import { pidNamespaceOf, processesOfNamespace, signalIfThere } from '../../base/process-tree.ts';
import { confine, releaseLeftovers } from '../linux/confine.ts';
import { Freezer } from '../linux/freeze.ts';
import { Gauges } from '../linux/gauges.ts';
import type { Attached, Sandbox, SandboxSpec, StartOptions } from '../runtime.ts';
import { enterCommand, GROUP_SIGNALS, startCommand } from './command.ts';
import { Dialler } from './dialler.ts';
import { helperFor } from './helper.ts';
import { openOuterNamespaces } from './namespaces.ts';
import { startFailure } from './requirements.ts';

export async function startSandbox(
  spec: SandboxSpec,
  { env, attach, onConnection, warn }: StartOptions,
): Promise<Sandbox> {
  const namespaces = await openOuterNamespaces(helperFor(spec, env), spec.network, onConnection);
  const dialler = new Dialler(namespaces.nsenterArgs, env, spec.dir);
  let confinement: Awaited<ReturnType<typeof confine>> | undefined;
  // Its one helper is bubblewrap's init.
  const gauges = new Gauges(spec, 1);
  const destroy = async (): Promise<void> => {
    gauges.close();
    await endProcesses(spec.runDir);
    dialler.close();
    namespaces.close();
    await confinement?.release();
  };
  try {
    confinement = await confine(spec, env, warn);
    const { outerPrefix, innerPrefix, setLimits } = confinement;
    const surroundings = { env, nsenterArgs: namespaces.nsenterArgs, outerPrefix, innerPrefix };
    const attached = attach(startCommand(spec, surroundings));
    await untilRunning(spec, attached);
    const rootPid = readInfo(spec.runDir)?.pid;
    if (!rootPid) throw startFailure('it did not name its first process');
    gauges.attach(() => rootPid).forEach(warn);
    const freezer = new Freezer(rootPid);
    const isThere = (): boolean => liveRoot(spec.runDir) !== undefined;
    return {
      exited: attached.exited,
      usage: (limits, onNews) => gauges.read(limits, onNews),
      contents: () => gauges.contents(liveRoot(spec.runDir)),
      dial: (port) => dialler.dial(port),
      enter: (argv) => enterCommand(spec, rootPid, surroundings, argv),
      signal: (signal) => (isThere() ? signalCommand(rootPid, signal) : undefined),
      pause: async () => (isThere() ? freezer.pause() : undefined),
      resume: async () => freezer.resume(),
      setLimits,
      destroy,
    };
  } catch (error) {
    await destroy();
    throw error;
  }
}

/** bubblewrap ties the sandbox's life to the supervisor's a moment after it starts, so a kill just then can miss it. */
export async function sweepSandbox({ id, runDir }: { id: string; runDir: string }): Promise<void> {
  await endProcesses(runDir);
  await releaseLeftovers(id);
}

async function untilRunning({ runDir, argv }: SandboxSpec, attached: Attached): Promise<void> {
  const read = (name: string): string => readIfExists(join(runDir, name))?.toString() ?? '';
  let ended = false;
  void attached.exited.then(() => (ended = true));
  await poll(() => ended || read('bwrap.ready') === 'running\n');
  const [ready, errors] = [read('bwrap.ready'), read('bwrap.errors')];
  for (const name of ['bwrap.args', 'bwrap.errors']) rmSync(join(runDir, name), { force: true });
  if (ready === 'missing\n') {
    const cure = 'Check its spelling. The sandbox sees the system, the folders on PATH, the workspace and `mounts`.';
    throw new CommandNotFoundError(`${argv[0]}: command not found`, cure);
  }
  if (ready !== 'running\n') throw startFailure(errors);
}

/** The whole group gets those that bubblewrap ignores, as from a terminal. The others go to the command alone. */
function signalCommand(rootPid: number, signal: NodeJS.Signals): void {
  const command = processesOfNamespace(rootPid).find(({ parent }) => parent === rootPid);
  const toGroup = signal === 'SIGCONT' || GROUP_SIGNALS.includes(signal.slice('SIG'.length));
  if (command) signalIfThere(toGroup ? -command.group : command.pid, signal);
}

/** The first process of a pid namespace takes all the others with it, and is the last to end. */
async function endProcesses(runDir: string): Promise<void> {
  const pid = liveRoot(runDir);
  if (!pid) return;
  const root = identify(pid);
  signalIfThere(pid, 'SIGKILL');
  await poll(() => !isAlive(root), 5000);
}

/** The namespace tells the sandbox's first process from a later one with its id. */
function liveRoot(runDir: string): number | undefined {
  const info = readInfo(runDir);
  return info && pidNamespaceOf(info.pid) === info.namespace ? info.pid : undefined;
}

function readInfo(runDir: string): { pid: number; namespace: string } | undefined {
  const info = readIfExists(join(runDir, 'bwrap.info'))?.toString() ?? '';
  const field = (name: string): string | undefined => new RegExp(`"${name}": (\\d+)`).exec(info)?.[1];
  const pid = field('child-pid');
  return pid ? { pid: Number(pid), namespace: `pid:[${field('pid-namespace')}]` } : undefined;
}
