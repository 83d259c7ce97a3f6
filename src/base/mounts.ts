import { dirname, join } from 'node:path';
import { contains } from './paths.ts';

export interface Mount {
  /** A real path on the host. */
  source: string;
  target: string;
  writable: boolean;
}

/** What a sandbox sees of the host. */
export interface View {
  mounts: Mount[];
  hidden: string[];
}

/** The mount that decides what a sandbox finds at a path, unless the path is hidden. */
export function mountAt({ mounts, hidden }: View, target: string): Mount | undefined {
  const deepest = mounts
    .filter((mount) => contains(mount.target, target))
    .sort((a, b) => a.target.length - b.target.length)
    .at(-1);
  const isHidden = deepest && hidden.some((folder) => contains(folder, target) && contains(deepest.target, folder));
  return isHidden ? undefined : deepest;
}

/** The paths inside at which a sandbox could write a path of the host. */
function writableAt(plan: View, source: string): string[] {
  return plan.mounts.flatMap((mount) => {
    if (!mount.writable || !contains(mount.source, source)) return [];
    const target = join(mount.target, source.slice(mount.source.length));
    return mountAt(plan, target) === mount ? target : [];
  });
}

export function isWritable(plan: View, source: string): boolean {
  return writableAt(plan, source).length > 0;
}

/** A mount point cannot be renamed, but the folders above it can, so each writable one is made a mount point too. */
export function bind<Plan extends View>(plan: Plan, source: string, writable: boolean, target = source): Plan {
  const present = plan.mounts.findLast((mount) => mount.target === target);
  if (present?.source === source && present.writable === writable) return plan;
  const isLoose = dirname(source) !== source && writableAt(plan, dirname(source)).includes(dirname(target));
  const pinned = isLoose ? bind(plan, dirname(source), true, dirname(target)) : plan;
  return { ...pinned, mounts: [...pinned.mounts, { source, target, writable }] };
}

/** Makes a path of the host read-only wherever the sandbox could write it. */
export function makeReadOnly<Plan extends View>(plan: Plan, source: string): Plan {
  return writableAt(plan, source).reduce((next, target) => bind(next, source, false, target), plan);
}
