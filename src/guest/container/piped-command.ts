import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { spawn } from '../../base/spawn.ts';
import type { Channel } from '../tunnel/channel.ts';
import { makePipes } from './pipes.ts';
import type { Launch } from './protocol.ts';

interface PipedCommand {
  pid: number;
  /** Settles when the command has ended and all its output is in the channels. */
  exited: Promise<number>;
}

export async function startPiped(
  { argv: [file = '', ...args], dir, env }: Pick<Launch, 'argv' | 'dir' | 'env'>,
  open: (stream: 'stdin' | 'stdout' | 'stderr') => Channel,
  onExit?: () => void,
): Promise<PipedCommand> {
  const pipes = await makePipes();
  const theirs = pipes && [pipes[0].read, pipes[1].write, pipes[2].write];
  // In a group of its own, its `kill 0` does not reach the guest.
  const child = spawn(file, args, { cwd: dir, env, stdio: theirs ?? 'pipe', detached: true });
  await once(child, 'spawn');
  theirs?.forEach((fd) => closeSync(fd));
  feed(open('stdin'), child.stdin ?? new Socket({ fd: pipes?.[0].write, readable: false }));
  const drained = Promise.all([
    drain(child.stdout ?? new Socket({ fd: pipes?.[1].read, writable: false }), open('stdout')),
    drain(child.stderr ?? new Socket({ fd: pipes?.[2].read, writable: false }), open('stderr')),
  ]);
  const exited = once(child, 'exit').then(async ([code, signal]) => {
    onExit?.();
    await drained;
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  });
  return { pid: child.pid as number, exited };
}

function feed(channel: Channel, stdin: Writable): void {
  channel.pipe(stdin).on('error', () => channel.destroy());
}

/** When the reader on the host goes away, the pipe is closed, so that the command gets its SIGPIPE. */
function drain(output: Readable, channel: Channel): Promise<unknown> {
  output.pipe(channel).on('close', () => output.destroy());
  return new Promise((resolve) => channel.on('finish', resolve).on('close', resolve));
}
