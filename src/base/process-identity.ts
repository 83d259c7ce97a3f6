import { readFileSync } from 'node:fs';
import { errorCode } from './errors.ts';

/** A process id with what tells it from a later process of the same id, also across a reboot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, started: startOf(pid) ?? '' };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return startOf(pid) === started;
}

let bootId: string | undefined;

function startOf(pid: number): string | undefined {
  try {
    // Without /proc all that can be asked is whether the id is in use.
    if (process.platform !== 'linux') return process.kill(pid, 0) && 'running';
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
    bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
    return fields[0] === 'Z' ? undefined : `${bootId}:${fields[19]}`;
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
