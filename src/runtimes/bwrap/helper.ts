import type { Socket } from 'node:net';
import type { Env } from '../../base/env.ts';
import { distFile } from '../../base/paths.ts';
import { type ChildProcess, spawn } from '../../base/spawn.ts';
import type { SandboxSpec } from '../runtime.ts';
import { requiredProgram } from './requirements.ts';

/** The process that makes a sandbox's outer namespaces. */
export interface Helper {
  process: ChildProcess;
  /** Settles when it has ended, with what it said. */
  failure: Promise<string>;
}

const NAMESPACES = ['--unshare-user', '--die-with-parent', '--dev-bind', '/', '/'];

/** One that was started ahead of the plan, and that the next start takes if it fits. */
let early: Helper | undefined;

/**
 * Starts the helper that most launches need, so that its Node starts while the plan is being made. If the plan turns out
 * not to need it, it ends with this process at the latest, and never keeps it alive.
 */
export function startHelperEarly(env: Env, dir: string, runtime = 'auto'): void {
  if (runtime !== 'auto' && runtime !== 'bwrap') return;
  try {
    early = startListener(requiredProgram('bwrap', env, [dir]), []);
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
  early = undefined;
}

export function helperFor({ network, dir }: SandboxSpec, env: Env): Helper {
  const { mode, bridgedPorts, publishedPorts } = network;
  const bwrap = requiredProgram('bwrap', env, [dir]);
  const listens = mode !== 'open' && bridgedPorts.length + publishedPorts.length > 0;
  const rights = bridgedPorts.some((port) => port < 1024) ? ['--cap-add', 'CAP_NET_BIND_SERVICE'] : [];
  const fitting = listens && rights.length === 0 ? early : undefined;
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
  return { process: child, failure };
}

function keepAlive(helper: Helper, keep: boolean): Helper {
  const { process: child } = helper;
  for (const handle of [child, child.channel, child.stderr as Socket]) handle?.[keep ? 'ref' : 'unref']();
  return helper;
}
