import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import type { RuntimeName } from '../config/settings.ts';
import type { Runtime } from './runtime.ts';

const loaders: Record<RuntimeName, () => Promise<Runtime>> = {
  bwrap: async () => (await import('./bwrap/index.ts')).bwrap,
  podman: async () => (await import('./container/index.ts')).podman,
  docker: async () => (await import('./container/index.ts')).docker,
  pod: async () => (await import('./pod/index.ts')).pod,
  host: async () => (await import('./host.ts')).host,
};

/** In the order in which `auto` tries them. `host` is never among them. */
export const SANDBOX_RUNTIMES = ['bwrap', 'podman', 'docker'] as const;

export async function loadRuntime(name: RuntimeName): Promise<Runtime> {
  if (!(name in loaders)) throw new SandmuxError(`the runtime ${name} is from a newer sandmux`, 'Upgrade sandmux.');
  return loaders[name]();
}

export function hostInPod(): UsageError {
  return new UsageError('a Kubernetes site has no host to run on', 'Set runtime to "auto", or give --runtime auto.');
}

/** The runtime that the setting stands for here. A pod has its own, whichever sandbox is asked for. */
export async function resolveRuntime(
  asked: RuntimeName | 'auto',
  env: Env,
): Promise<{ name: RuntimeName; reason?: string; passedOver?: boolean }> {
  if (!env.SANDMUX_POD) return asked === 'auto' ? chooseRuntime(env) : { name: asked };
  if (asked === 'host') throw hostInPod();
  return { name: 'pod' };
}

/** Takes the first runtime that works, and says why. */
export async function chooseRuntime(env: Env): Promise<{ name: RuntimeName; reason: string; passedOver: boolean }> {
  const problems: SandmuxError[] = [];
  for (const name of SANDBOX_RUNTIMES) {
    const problem = await (await loadRuntime(name)).problem(env, { quick: name === 'bwrap' });
    if (problem) {
      problems.push(problem);
      continue;
    }
    const why = problems.map(({ message }) => message).join('; ') || 'it is the first choice, and works here';
    return { name, reason: `auto took ${name}: ${why}`, passedOver: problems.length > 0 };
  }
  throw new SandmuxError(
    'no sandbox can start on this machine',
    problems.map(({ message, cure }) => `${message}. ${cure ?? ''}`).join('\n'),
  );
}
