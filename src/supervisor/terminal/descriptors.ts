import { fstatSync, readdirSync } from 'node:fs';
import { readUtf8IfExists } from '../../base/files.ts';
import type { HostCommand } from '../../runtimes/runtime.ts';

const CLOSE_ON_EXEC = 0o2000000;

/**
 * The descriptors that this process's caller left open, and that this command must not get: through
 * one, a sandbox could reach a file or a whole folder that is hidden from it. A pipe that the command names, as with
 * `<(...)`, is meant for it. Node stops passing descriptors on only up to the first gap above 15, except on macOS.
 */
export function strayDescriptors({ args, keepsDescriptors }: HostCommand): number[] {
  if (keepsDescriptors || process.platform !== 'linux') return [];
  const isNamed = (fd: number): boolean => args.some((arg) => new RegExp(`/(dev|proc/self)/fd/${fd}\\b`).test(arg));
  return readdirSync('/proc/self/fd')
    .map(Number)
    .filter((fd) => fd > 2 && outlastsExec(fd) && !(isNamed(fd) && fstatSync(fd).isFIFO()));
}

function outlastsExec(fd: number): boolean {
  // The listing's own descriptor is closed by now.
  const info = readUtf8IfExists(`/proc/self/fdinfo/${fd}`);
  return info !== undefined && (parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '0', 8) & CLOSE_ON_EXEC) === 0;
}
