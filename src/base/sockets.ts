import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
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

export function sendJson(socket: Socket, message: unknown): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Calls the listener with each line's JSON. A line that is not JSON ends the connection. */
export function onJson<T>(socket: Socket, listener: (message: T) => void): void {
  let partial = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) {
      let message: T;
      try {
        message = JSON.parse(line) as T;
      } catch {
        return void socket.destroy();
      }
      listener(message);
    }
  });
}
