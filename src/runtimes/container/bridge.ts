import type { Duplex, Writable } from 'node:stream';
import { SandmuxError } from '../../base/errors.ts';
import type { Channel } from '../../guest/tunnel/channel.ts';
import type { Tunnel } from '../../guest/tunnel/tunnel.ts';
import type { StartOptions } from '../runtime.ts';
import type { Guest } from './guest.ts';

/** Hands each channel that the guest opens to what it is for. The guest gets nothing that the spec does not give. */
export class Bridge {
  private readonly streams = new Map<unknown, Promise<unknown>>();

  constructor(
    private readonly bridgedPorts: number[],
    private readonly options: Pick<StartOptions, 'terminal' | 'pipes' | 'onConnection'>,
  ) {}

  serve<In, Out>(tunnel: Tunnel<In, Out>): void {
    tunnel.on('channel', (target, channel) => {
      if (this.bridgedPorts.includes(target as number)) this.options.onConnection(target as number, channel);
      else if (!this.serveStdio(target, channel)) channel.destroy();
    });
  }

  /** Settles when all of the command's output has been passed on. */
  async drained(): Promise<void> {
    await Promise.all(this.streams.values());
  }

  private serveStdio(target: unknown, channel: Channel): boolean {
    const pipes = this.options.terminal || this.streams.has(target) ? undefined : this.options.pipes?.();
    if (!pipes) return false;
    if (target === 'stdout' || target === 'stderr') {
      this.streams.set(target, passOn(channel, pipes[target]));
    } else if (target === 'stdin') {
      this.streams.set(target, Promise.resolve());
      const { stdin } = pipes;
      if (stdin) stdin.on('error', () => channel.end()).pipe(channel);
      else channel.end();
      channel.resume().on('close', () => stdin?.destroy());
    } else return false;
    return true;
  }
}

export function dial({ tunnel }: Guest, port: number): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const channel = tunnel.open(port);
    channel.once('accept', () => resolve(channel));
    channel.once('close', () => reject(new SandmuxError(`nothing listens on port ${port} in the sandbox`)));
  });
}

/** When the reader goes away the channel is closed, which the command meets as a broken pipe. */
function passOn(channel: Channel, output: Writable): Promise<unknown> {
  output.on('error', () => channel.destroy());
  channel.pipe(output, { end: false });
  return new Promise((resolve) => {
    channel.on('end', () => output.write('', resolve));
    channel.on('close', () => channel.readableEnded || resolve(undefined));
  });
}
