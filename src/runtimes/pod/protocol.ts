import { once } from 'node:events';
import { connect } from 'node:net';
import { Tunnel } from '../../guest/tunnel/tunnel.ts';
import type { SandboxSpec } from '../runtime.ts';

/**
 * Where a pod's guest does what an engine would do from outside. The name is abstract: a socket's file in a folder that
 * the agent writes could be swapped for a link to one of the supervisor's own sockets.
 */
export const SERVICE_SOCKET = '\0sandmux-guest';

export interface TerminalSize {
  columns: number;
  rows: number;
}

/** Runs `/bin/sh` with the arguments: on a terminal of that size, or else on pipes. The answer is its exit code. */
export interface Exec {
  type: 'exec';
  args: string[];
  dir: string;
  size?: TerminalSize;
}

/** The first message of a connection. Each gets one answer, which the agent could have forged. */
export type Question =
  | Exec
  /** Comes once, before the agent starts. The answer is what `findLeak` says, where the network is not open. */
  | ({ type: 'begin'; provesFirewall: boolean } & Pick<SandboxSpec, 'mounts' | 'limits'>)
  | ({ type: 'usage' } & Pick<SandboxSpec, 'limits'>)
  | { type: 'contents' | 'pause' | 'resume' };

export type ToGuest = Question | { type: 'resize'; size: TerminalSize };

export interface Answer {
  value?: unknown;
  error?: string;
}

/** `onTunnel` may take the channels that the guest opens. It rejects if the guest fails, or is gone before it answers. */
export async function ask(question: Question, onTunnel?: (tunnel: Tunnel<Answer, ToGuest>) => void): Promise<unknown> {
  const socket = connect(SERVICE_SOCKET);
  await once(socket, 'connect');
  const tunnel = new Tunnel<Answer, ToGuest>('host', socket, socket);
  onTunnel?.(tunnel);
  tunnel.send(question);
  const answer = await new Promise<Answer | null>((resolve) => {
    tunnel.once('message', resolve).once('close', () => resolve({ error: 'the guest has ended' }));
  });
  tunnel.close();
  if (answer?.error !== undefined) throw new Error(String(answer.error));
  return answer?.value;
}
