import type { Socket } from 'node:net';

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
