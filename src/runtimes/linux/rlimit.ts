import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import { findHostProgram } from '../../base/programs.ts';

/**
 * The system's `prlimit`, where RLIMIT_NPROC would bound one sandbox. It never binds root, and before Linux 5.14 it
 * counts all of the user's processes.
 */
export function findPrlimit(): string | undefined {
  const [major = 0, minor = 0] = release().split('.').map(Number);
  if (process.getuid?.() === 0 || major < 5 || (major === 5 && minor < 14)) return undefined;
  return findHostProgram('prlimit', {});
}

/** Runs a command under a limit on tasks. No ordinary user can raise it later, so it leaves room for `continue`. */
export function rlimitPrefix(tasks: number): string[] {
  const prlimit = findPrlimit();
  if (!prlimit) return [];
  const hard = /^Max processes +\S+ +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1];
  return [prlimit, `--nproc=${Math.min(Math.max(tasks, 1024), Number(hard ?? Infinity))}`, '--'];
}
