import { mkdirSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describeError, errorCode, SandmuxError } from '../../base/errors.ts';
import type { KernelLimits } from '../../limits/limits.ts';
import { CGROUP_ROOT, type CgroupPlace, type Controller, findCgroupPlace } from './cgroup-places.ts';
import { type CgroupSet, cgroupSettings } from './cgroup-settings.ts';

type Cgroup = CgroupPlace & { controller: Controller };

const JOIN_CGROUPS = `while [ "$1" != -- ]; do
  { echo 0 >"$1/cgroup.procs"; } 2>/dev/null || { echo "sandmux: you may not move a process from here to $1" >&2; exit 125; }
  shift
done; shift; exec "$@"`;

/** Makes cgroups by hand, on a machine where no systemd manages them, for those controllers that have a place. */
export async function makeCgroups(name: string, wanted: Controller[], limits: KernelLimits): Promise<CgroupSet> {
  const groups = wanted.flatMap((controller) => {
    const place = findCgroupPlace(controller);
    return place ? [{ controller, version: place.version, dir: join(place.dir, name) }] : [];
  });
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
  return {
    controllers: groups.map(({ controller }) => controller),
    joinPrefix: dirs.length > 0 ? ['/bin/sh', '-c', JOIN_CGROUPS, 'sandmux', ...dirs, '--'] : [],
    setLimits: async (raised) => writeLimits(groups, raised),
    release,
  };
}

/** Removes the cgroups of this name, wherever they were made. */
export function removeCgroupsNamed(name: string): Promise<void> {
  return removeCgroups(findFolders(CGROUP_ROOT, name));
}

function writeLimits(groups: Cgroup[], limits: KernelLimits): void {
  for (const { controller, version, dir } of groups) {
    const settings = cgroupSettings(controller, version, limits);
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
