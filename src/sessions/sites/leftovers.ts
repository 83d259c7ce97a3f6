import { existsSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import { describeError } from '../../base/errors.ts';
import { recordFile } from '../../records/paths.ts';
import { openSite, siteEntries } from '../../sites/table.ts';

export interface Leftover {
  kind: 'leftover';
  name: string;
  reason: string;
}

interface Options {
  dryRun?: boolean;
  /** Also takes those that may hold work. */
  volumes?: boolean;
}

/** Removes what sites keep for sessions that this machine no longer has. `kept` are those that may hold work. */
export async function pruneLeftovers(
  env: Env,
  { dryRun, volumes }: Options,
): Promise<{ removed: Leftover[]; kept: Leftover[]; problems: string[] }> {
  const found = { removed: [] as Leftover[], kept: [] as Leftover[], problems: [] as string[] };
  const pruneAt = async (site: string): Promise<void> => {
    const place = await openSite(env, site);
    for (const { id, name, isEmpty } of (await place.holdings?.()) ?? []) {
      if (existsSync(recordFile(env, id))) continue;
      const goes = isEmpty || volumes;
      if (goes && !dryRun) await place.release?.(id);
      const reason = isEmpty ? 'left behind, and empty' : 'left behind';
      (goes ? found.removed : found.kept).push({ kind: 'leftover', name: `${site}/${name}`, reason });
    }
  };
  await Promise.all(
    siteEntries(env).map(({ name }) =>
      pruneAt(name).catch((error: unknown) => found.problems.push(`${name} was not pruned: ${describeError(error)}`)),
    ),
  );
  return found;
}
