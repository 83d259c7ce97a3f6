import { readdirSync, readFileSync } from 'node:fs';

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
