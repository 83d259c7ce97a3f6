import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { identify, isAlive } from '../../base/process-identity.ts';
import { signalIfThere } from '../../base/process-tree.ts';
import { type ChildProcessWithoutNullStreams, spawn } from '../../base/spawn.ts';
import type { Client } from './engine.ts';
import { Guest } from './guest.ts';
import { removeContainer, removeOnDeath } from './removal.ts';

/**
 * `remove` waits until the engine has removed the container, and `force` does not give the guest time to end by itself.
 * `stop` waits only until no process is left. The removal goes on without us, and is a third of a short run.
 */
type Ending = 'stop' | 'remove' | 'force';

const KEPT_OUTPUT = 8192;
const PATIENCE_MS = 2000;

/** One `run` of the engine, and the tunnel over its stdio to the guest inside. */
export class GuestLink extends Guest {
  /** The end of what the engine and the guest wrote on stderr. */
  output = '';
  private readonly engine: ChildProcessWithoutNullStreams;
  private readonly disarm: () => void;
  private closing: Promise<void> | undefined;

  constructor(
    readonly client: Client,
    readonly name: string,
    args: string[],
  ) {
    // In a session of its own, it is not hit by a Ctrl-C or a hang-up that is meant for the command.
    const engine = spawn(client.file, args, { env: client.env, cwd: '/', detached: true });
    super(engine.stdout, engine.stdin, new Promise((resolve) => engine.on('close', (code) => resolve(code ?? 125))));
    this.engine = engine;
    this.disarm = removeOnDeath(client, name);
    engine.stderr.setEncoding('utf8').on('data', (text) => (this.output = (this.output + text).slice(-KEPT_OUTPUT)));
    engine.on('error', (error) => (this.output += error.message));
  }

  /** Ends the container. The guest does that by itself when the tunnel closes, unless it is paused or tampered with. */
  close(ending: Ending = 'remove'): Promise<void> {
    this.closing ??= this.end(ending);
    return this.closing;
  }

  private async end(ending: Ending): Promise<void> {
    const init = ending === 'stop' && !this.tunnel.closed ? findInit(this.name) : undefined;
    this.tunnel.close();
    const done = init ? await vanishes(init) : ending !== 'force' && (await this.endedInTime()) === 0;
    if (!done) await this.remove();
    this.disarm();
    for (const stream of [this.engine.stdout, this.engine.stderr]) stream.destroy();
    this.engine.unref();
  }

  private async remove(): Promise<void> {
    // This works also when Docker's daemon has died, and left its containers running.
    const init = findInit(this.name);
    if (init) signalIfThere(init, 'SIGKILL');
    await removeContainer(this.client, this.name);
    if ((await this.endedInTime()) === undefined) this.engine.kill('SIGKILL');
  }

  private endedInTime(): Promise<number | undefined> {
    return Promise.race([this.ended, delay(PATIENCE_MS, undefined, { ref: false })]);
  }
}

/** The kernel lets a namespace's init end only after all its other processes. */
async function vanishes(pid: number): Promise<boolean> {
  const init = identify(pid);
  const deadline = Date.now() + PATIENCE_MS;
  while (isAlive(init) && Date.now() < deadline) await delay(1);
  return !isAlive(init);
}

/**
 * The host's id of the container's init, whose command line ends in the container's name. Asking the engine would cost
 * another call, and give an id that means nothing here if the engine is in a virtual machine.
 */
export function findInit(name: string): number | undefined {
  if (process.platform !== 'linux') return undefined;
  const candidates = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && read(pid, 'cmdline').endsWith(`\0${name}\0`))
    .map((pid) => ({ pid, ids: /^NSpid:\s+(.*)$/m.exec(read(pid, 'status'))?.[1]?.split(/\s+/) ?? [] }))
    .filter(({ ids }) => ids.length > 1 && ids.at(-1) === '1');
  // A process inside could pose as the init of a namespace further down.
  return candidates.sort((a, b) => a.ids.length - b.ids.length)[0]?.pid;
}

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}
