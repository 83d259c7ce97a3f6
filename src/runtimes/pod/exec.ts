import { finished } from 'node:stream/promises';
import { signalIfThere } from '../../base/process-tree.ts';
import { startPiped } from '../../guest/container/piped-command.ts';
import type { Tunnel } from '../../guest/tunnel/tunnel.ts';
import { Pty } from '../pty.ts';
import type { Attached } from '../runtime.ts';
import type { Answer, Exec, TerminalSize, ToGuest } from './protocol.ts';

type Client = Tunnel<ToGuest, Answer>;

/** Runs a command for a client, and resolves with its exit code once its output has gone out. */
export async function exec({ args, dir, size }: Exec, client: Client): Promise<number> {
  const env = process.env as Record<string, string>;
  const command = size
    ? onTerminal({ file: '/bin/sh', args, env, cwd: dir }, size, client)
    : await startPiped({ argv: ['/bin/sh', ...args], dir, env }, (stream) => client.open(stream));
  const hangUp = (): void => signalIfThere(-command.pid, size ? 'SIGHUP' : 'SIGKILL');
  if (client.closed) hangUp();
  client.once('close', hangUp);
  return command.exited.finally(() => client.off('close', hangUp));
}

function onTerminal(command: ConstructorParameters<typeof Pty>[0], size: TerminalSize, client: Client): Attached {
  const [input, output] = [client.open('stdin'), client.open('stdout')];
  const pty = new Pty(command, size, (data) => output.destroyed || output.write(data) || pty.setFlowing(false));
  for (const event of ['drain', 'close']) output.on(event, () => pty.setFlowing(true));
  input.on('data', (data: Buffer) => {
    input.pause();
    void pty.write(data).then(() => input.resume());
  });
  client.on('message', (message) => message.type === 'resize' && pty.resize(message.size.columns, message.size.rows));
  const exited = pty.exited.then(async (code) => {
    await finished(output.end(), { readable: false }).catch(() => undefined);
    return code;
  });
  return { pid: pty.pid, exited };
}
