import { accessSync, constants, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CGROUP_ROOT = '/sys/fs/cgroup';

export type Controller = 'pids' | 'memory' | 'cpu';

/** A folder in which this user may make a cgroup. */
export interface CgroupPlace {
  dir: string;
  version: 1 | 2;
}

/** Where a cgroup with this controller can be made, if the machine delegates it. `membership` is /proc/self/cgroup. */
export function findCgroupPlace(
  controller: Controller,
  root = CGROUP_ROOT,
  membership = readKernelFile('/proc/self/cgroup'),
): CgroupPlace | undefined {
  const groups = [...membership.matchAll(/^\d+:([^:]*):(.*)$/gm)].map(([, names = '', path = '']) => ({ names, path }));
  const legacy = groups.find(({ names }) => names.split(',').includes(controller));
  if (legacy) {
    const dir = join(root, controller, legacy.path);
    return isDelegated(dir) ? { dir, version: 1 } : undefined;
  }
  const unified = groups.find(({ names }) => names === '');
  if (!unified) return undefined;
  // Under version 2 a group with processes hands no controller down, so the place is beside ours, not below it.
  const own = join(root, unified.path);
  const dir = [own, dirname(own)].find(
    (group) =>
      isDelegated(group) && readKernelFile(join(group, 'cgroup.subtree_control')).split(/\s+/).includes(controller),
  );
  return dir === undefined ? undefined : { dir, version: 2 };
}

function isDelegated(dir: string): boolean {
  try {
    accessSync(join(dir, 'cgroup.procs'), constants.W_OK);
    accessSync(dir, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Empty where there is no such file. */
export function readKernelFile(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
