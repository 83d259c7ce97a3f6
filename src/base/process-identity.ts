import { readFileSync } from 'node:fs';
import { errorCode } from './errors.ts';
import { spawnSync } from './spawn.ts';

/** A process id with what tells it from a later process of the same id, also across a reboot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** What earlier versions stored on a system without /proc. */
const START_UNKNOWN = 'running';
/** Each look at a process there starts `ps`, and callers poll. An id does not come round again this fast. */
const PS_VALID_MS = 1000;

export function identify(pid: number): ProcessIdentity {
  return { pid, started: startOf(pid) ?? '' };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  const start = startOf(pid);
  return start !== undefined && (start === started || started === START_UNKNOWN);
}

function startOf(pid: number): string | undefined {
  try {
    return process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

let bootId: string | undefined;

function startFromProc(pid: number): string | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, { encoding: 'utf8' });
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
  return fields[0] === 'Z' ? undefined : `${bootId}:${fields[19]}`;
}

const seenByPs = new Map<number, { start: string | undefined; at: number }>();

function startFromPs(pid: number): string | undefined {
  process.kill(pid, 0);
  const seen = seenByPs.get(pid);
  if (seen && performance.now() - seen.at < PS_VALID_MS) return seen.start;
  const { stdout, error } = spawnSync('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
    encoding: 'latin1',
  });
  // With no code, so that a missing `ps` does not pass for a process that has ended.
  if (error) throw new Error(`ps could not be run: ${error.message}`);
  const [state, ...date] = stdout.trim().split(/\s+/);
  const start = state && !state.startsWith('Z') ? date.join('-') : undefined;
  seenByPs.set(pid, { start, at: performance.now() });
  return start;
}
