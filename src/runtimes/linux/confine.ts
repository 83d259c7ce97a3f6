import type { Env } from '../../base/env.ts';
import { kernelLimits, type Limits } from '../../limits/limits.ts';
import type { SandboxSpec } from '../runtime.ts';
import type { CgroupSet } from './cgroup-settings.ts';
import { rlimitPrefix, unenforcedLimits, wantedControllers } from './enforcement.ts';
import { makeCgroups, removeCgroupsNamed } from './own-cgroups.ts';
import { findServiceManager, openScope } from './systemd.ts';

interface Confinement {
  /** Goes before bubblewrap's own command line. It ends in an exec, so the process id stays. */
  outerPrefix: string[];
  /** Goes before the command, inside the sandbox. */
  innerPrefix: string[];
  setLimits(limits: Limits): Promise<void>;
  /** For when the sandbox's processes have been ended. It may be called twice. */
  release(): Promise<void>;
}

/** Has the kernel enforce what it can of a bubblewrap sandbox's limits, and warns of the rest. */
export async function confine(
  { id, limits }: Pick<SandboxSpec, 'id' | 'limits'>,
  env: Env,
  warn: (text: string) => void,
): Promise<Confinement> {
  const cgroups = await openCgroups(cgroupName(id), limits, env, warn);
  for (const warning of unenforcedLimits(limits, cgroups.controllers)) warn(warning);
  const { tasks } = kernelLimits(limits);
  return {
    outerPrefix: cgroups.joinPrefix,
    innerPrefix: tasks !== null && !cgroups.controllers.includes('pids') ? rlimitPrefix(tasks) : [],
    setLimits: (raised) => cgroups.setLimits(kernelLimits(raised)),
    release: cgroups.release,
  };
}

/** Removes the cgroups of a session whose supervisor was killed. */
export function releaseLeftovers(id: string): Promise<void> {
  return removeCgroupsNamed(cgroupName(id));
}

async function openCgroups(name: string, limits: Limits, env: Env, warn: (text: string) => void): Promise<CgroupSet> {
  const wanted = wantedControllers(limits);
  const manager = wanted.length > 0 ? findServiceManager(env) : undefined;
  const managed = wanted.filter((controller) => manager?.controllers.includes(controller));
  if (manager && managed.length > 0) {
    try {
      return await openScope(manager, name, managed, kernelLimits(limits));
    } catch (error) {
      warn(`systemd made no cgroup for the limits: ${(error as Error).message}`);
    }
  }
  return makeCgroups(name, wanted, kernelLimits(limits));
}

function cgroupName(id: string): string {
  return `sandmux-${id}`;
}
