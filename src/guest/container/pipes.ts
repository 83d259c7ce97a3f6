import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { spawn } from '../../base/spawn.ts';

interface Pipe {
  read: number;
  write: number;
}

/** Holds three pipes open as 3, 4 and 5, says which process does, and ends with its own input. */
const HOLDER = `exec 6<&0; : | { : | { : | /bin/sh -c 'echo $$; read _' 5<&0 <&6; } 4<&0; } 3<&0`;

/**
 * Three real pipes. Node gives a child sockets, on which `echo >/dev/stderr` fails, and has no call that makes a pipe.
 * So a shell makes them, and they are opened through /proc. Absent in an image with no shell.
 */
export async function makePipes(): Promise<[Pipe, Pipe, Pipe] | undefined> {
  const holder = spawn('/bin/sh', ['-c', HOLDER], { stdio: ['pipe', 'pipe', 'ignore'] });
  try {
    await once(holder, 'spawn');
    const pid = Number(await once(holder.stdout, 'data'));
    const open = (fd: number): Pipe => ({
      read: openSync(`/proc/${pid}/fd/${fd}`, constants.O_RDONLY),
      write: openSync(`/proc/${pid}/fd/${fd}`, constants.O_WRONLY),
    });
    return [open(3), open(4), open(5)];
  } catch {
    return undefined;
  } finally {
    holder.stdin?.destroy();
  }
}
