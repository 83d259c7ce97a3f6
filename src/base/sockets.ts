import { closeSync, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';

const MAX_SOCKET_PATH_BYTES = 100;

/** A Unix socket's path may be only about 100 bytes long, so a longer one is reached through its open folder. */
export function shortSocketPath(path: string): { path: string; release(): void } {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES || process.platform !== 'linux') {
    return { path, release: () => undefined };
  }
  const folder = openSync(dirname(path), 'r');
  return { path: `/proc/self/fd/${folder}/${basename(path)}`, release: () => closeSync(folder) };
}
