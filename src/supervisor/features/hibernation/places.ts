import { existsSync } from 'node:fs';
import { SandmuxError } from '../../../base/errors.ts';
import { contains, realPath } from '../../../base/paths.ts';
import type { Plan } from '../../../pipeline/plan.ts';

// A session wakes with the mounts that were planned and checked at its launch. So each must still be the place that it
// was then: a link that a sandbox has put in the way since would lead the mount anywhere.

/** Where each of the plan's paths on the host led at the launch. */
export type Places = Record<string, string>;

export function notePlaces({ mounts, hidden, runDir }: Plan): Places {
  const paths = [...mounts.map(({ source }) => source), ...hidden];
  const lasting = paths.filter((path) => !contains(runDir, path) && existsSync(path));
  return Object.fromEntries(lasting.map((path) => [path, realPath(path)]));
}

/** Before a hibernation. A hidden file that is gone may have been moved, and only its running sandbox still covers it. */
export function whyPlacesDiffer(plan: Plan, places: Places = {}): string | undefined {
  return whyUnusable(plan, places, plan.hidden);
}

/** The plan without the read-only and hidden places that are gone. It throws if one that it needs has changed. */
export function withPresentPlaces(plan: Plan, places: Places = {}): Plan {
  const reason = whyUnusable(plan, places, []);
  if (reason) throw new SandmuxError(reason);
  const isThere = (path: string): boolean => !(path in places) || existsSync(path);
  return { ...plan, mounts: plan.mounts.filter(({ source }) => isThere(source)), hidden: plan.hidden.filter(isThere) };
}

function whyUnusable({ mounts, dir }: Plan, places: Places, alsoNeeded: string[]): string | undefined {
  const needed = [...mounts.filter(({ writable }) => writable).map(({ source }) => source), ...alsoNeeded];
  const gone = [dir, ...needed.filter((path) => path in places)].find((path) => !existsSync(path));
  if (gone) return `${gone} is gone`;
  const moved = Object.keys(places).find((path) => existsSync(path) && realPath(path) !== places[path]);
  return moved && `${moved} leads to another place than at the launch`;
}
