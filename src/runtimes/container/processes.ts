import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/**
 * The host's id of the container's init, whose command line ends in the container's name. Asking the engine would cost
 * another call, and give an id that means nothing here if the engine is in a virtual machine.
 */
export function findInit(name: string): number | undefined {
  const candidates = processIds()
    .filter((pid) => read(pid, 'cmdline').endsWith(`\0${name}\0`))
    .map((pid) => ({ pid, ids: /^NSpid:\s+(.*)$/m.exec(read(pid, 'status'))?.[1]?.split(/\s+/) ?? [] }))
    .filter(({ ids }) => ids.length > 1 && ids.at(-1) === '1');
  // A process inside could pose as the init of a namespace further down.
  return candidates.sort((a, b) => a.ids.length - b.ids.length)[0]?.pid;
}

export function killInit(name: string): void {
  const pid = findInit(name);
  if (pid) ifAlive(() => process.kill(pid, 'SIGKILL'));
}

/** Signals every process of the init's namespace, over again until no new one has appeared. */
export function signalAll(initPid: number, signal: NodeJS.Signals): void {
  const namespace = namespaceOf(initPid);
  const done = new Set<number>();
  for (let found = namespace !== undefined; found;) {
    const fresh = processIds().filter((pid) => !done.has(pid) && namespaceOf(pid) === namespace);
    found = fresh.length > 0;
    for (const pid of fresh) {
      done.add(pid);
      ifAlive(() => process.kill(pid, signal));
    }
  }
}

function processIds(): number[] {
  return process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Boolean) : [];
}

function namespaceOf(pid: number): string | undefined {
  return ifAlive(() => readlinkSync(`/proc/${pid}/ns/pid`));
}

function read(pid: number, file: string): string {
  return ifAlive(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '';
}

function ifAlive<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
