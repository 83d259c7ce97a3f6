import type { Server, Socket } from 'node:net';
import type { Env } from '../../base/env.ts';
import { distFile } from '../../base/paths.ts';
import { type ChildProcess, spawn } from '../../base/spawn.ts';
import type { ListenerMessage } from '../../guest/listen-protocol.ts';
import type { SandboxSpec } from '../runtime.ts';
import { requiredProgram } from './requirements.ts';

/** The process that makes a sandbox's outer namespaces. */
export interface Helper {
  process: ChildProcess;
  /** Settles when it has ended, with what it said. */
  failure: Promise<string>;
  /** The listening sockets that it has handed over so far, by port. */
  servers: Map<number, Server>;
}

const NAMESPACES = ['--unshare-user', '--die-with-parent', '--dev-bind', '/', '/'];

/** One that was started ahead of the plan, and that the next start takes if it fits. */
let early: Helper | undefined;

/**
 * Starts the helper that most launches need, so that its Node starts while the plan is being made. If the plan turns out
 * not to need it, it ends with this process at the latest, and never keeps it alive. With an empty `env`, it takes the
 * system's own bubblewrap.
 */
export function startHelperEarly(env: Env, workspaces: string[], runtime = 'auto'): void {
  if (early || (runtime !== 'auto' && runtime !== 'bwrap')) return;
  try {
    early = startListener(requiredProgram('bwrap', env, workspaces), []);
    keepAlive(early, false);
  } catch {
    // The launch says what is missing, if it comes to bubblewrap at all.
  }
}

export function dropEarlyHelperUnlessFor(runtime: string): void {
  if (runtime !== 'bwrap') dropEarlyHelper();
}

function dropEarlyHelper(): void {
  early?.process.kill('SIGKILL');
  for (const server of early?.servers.values() ?? []) server.close();
  early = undefined;
}

export function helperFor({ network, dir }: SandboxSpec, env: Env): Helper {
  const { mode, bridgedPorts } = network;
  const bwrap = requiredProgram('bwrap', env, [dir]);
  const listens = mode !== 'open' && bridgedPorts.length > 0;
  const rights = bridgedPorts.some((port) => port < 1024) ? ['--cap-add', 'CAP_NET_BIND_SERVICE'] : [];
  const isUsable = early?.process.connected && early.process.spawnfile === bwrap;
  const fitting = listens && rights.length === 0 && isUsable ? early : undefined;
  if (fitting) {
    early = undefined;
    return keepAlive(fitting, true);
  }
  dropEarlyHelper();
  if (listens) return startListener(bwrap, rights);
  return start(bwrap, [...(mode === 'open' ? [] : ['--unshare-net']), '/bin/sh', '-c', 'echo $$; read _'], 'pipe');
}

function startListener(bwrap: string, rights: string[]): Helper {
  const args = ['--unshare-net', ...rights, process.execPath, distFile('guest/listen.cjs')];
  return start(bwrap, args, ['ignore', 'ignore', 'pipe', 'ipc']);
}

function start(bwrap: string, args: string[], stdio: 'pipe' | ['ignore', 'ignore', 'pipe', 'ipc']): Helper {
  const child = spawn(bwrap, [...NAMESPACES, ...args], { env: {}, cwd: '/', detached: true, stdio });
  let output = '';
  child.stderr?.on('data', (data: Buffer) => (output += data.toString()));
  const failure = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message)).on('close', () => resolve(output));
  });
  const servers = new Map<number, Server>();
  child.on('message', (message: ListenerMessage, handle) => {
    if (message.type === 'listening') servers.set(message.port, (handle as Server).unref());
  });
  return { process: child, failure, servers };
}

function keepAlive(helper: Helper, keep: boolean): Helper {
  const { process: child } = helper;
  for (const handle of [child, child.channel, child.stderr as Socket]) handle?.[keep ? 'ref' : 'unref']();
  return helper;
}
