import { mkdirSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describeError, errorCode, SandmuxError } from '../base/errors.ts';
import type { Limits, SandboxSpec } from '../runtimes/runtime.ts';
import { CGROUP_ROOT, type CgroupPlace, type Controller, findCgroupPlace } from './cgroup-places.ts';
import { cgroupSettings } from './cgroup-settings.ts';
import { kernelLimits } from './kernel-limits.ts';
import { rlimitPrefix } from './rlimit.ts';

export interface Confinement {
  /** Goes before bubblewrap's own command line. It ends in an exec, so the process id stays. */
  outerPrefix: string[];
  /** Goes before the command, inside the sandbox. */
  innerPrefix: string[];
  setLimits(limits: Limits): Promise<void>;
  /** For when the sandbox's processes have been ended. It may be called twice. */
  release(): Promise<void>;
}

type Cgroup = CgroupPlace & { controller: Controller };

const JOIN_CGROUPS = 'while [ "$1" != -- ]; do echo 0 >"$1/cgroup.procs" || exit 125; shift; done; shift; exec "$@"';

/** Has the kernel enforce what it can of a bubblewrap sandbox's limits. The limits stage warns of the rest. */
export async function confine({ id, limits }: Pick<SandboxSpec, 'id' | 'limits'>): Promise<Confinement> {
  const groups = planCgroups(id, limits);
  const dirs = [...new Set(groups.map(({ dir }) => dir))];
  const release = (): Promise<void> => removeCgroups(dirs);
  try {
    for (const dir of dirs) mkdirSync(dir, { recursive: true });
    writeLimits(groups, limits);
  } catch (error) {
    await release();
    throw new SandmuxError(
      `the session's cgroup could not be set up: ${describeError(error)}`,
      'Check the values of memory, cpus and max_processes in the profile.',
    );
  }
  const { tasks } = kernelLimits(limits);
  const needsRlimit = tasks !== null && !groups.some(({ controller }) => controller === 'pids');
  return {
    outerPrefix: dirs.length > 0 ? ['/bin/sh', '-c', JOIN_CGROUPS, 'sandmux', ...dirs, '--'] : [],
    innerPrefix: needsRlimit ? rlimitPrefix(tasks) : [],
    setLimits: async (raised) => writeLimits(groups, raised),
    release,
  };
}

/** Removes the cgroups of a session whose supervisor was killed, wherever that supervisor's own group was. */
export function releaseLeftovers(id: string): Promise<void> {
  return removeCgroups(findFolders(CGROUP_ROOT, cgroupName(id)));
}

function cgroupName(id: string): string {
  return `sandmux-${id}`;
}

function planCgroups(id: string, limits: Limits): Cgroup[] {
  const wanted = { pids: limits.maxProcesses, memory: limits.memoryMb, cpu: limits.cpus };
  return (['pids', 'memory', 'cpu'] as const).flatMap((controller) => {
    const place = wanted[controller] === null ? undefined : findCgroupPlace(controller);
    return place ? [{ controller, version: place.version, dir: join(place.dir, cgroupName(id)) }] : [];
  });
}

function writeLimits(groups: Cgroup[], limits: Limits): void {
  for (const { controller, version, dir } of groups) {
    const settings = cgroupSettings(controller, version, kernelLimits(limits));
    for (const [file, value] of Object.entries(settings)) writeFileSync(join(dir, file), String(value));
  }
}

async function removeCgroups(dirs: string[]): Promise<void> {
  const deadline = Date.now() + 5000;
  for (const dir of dirs) {
    // A killed process stays in its group until the kernel has finished with it.
    while (!tryToRemove(dir) && Date.now() < deadline) await delay(5);
  }
}

/** False if the group is still in use, so that a later try may work. */
function tryToRemove(dir: string): boolean {
  try {
    rmdirSync(dir);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EBUSY';
  }
}

function findFolders(dir: string, name: string): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .flatMap((entry) => (entry.name === name ? [join(dir, name)] : findFolders(join(dir, entry.name), name)));
  } catch {
    return [];
  }
}
