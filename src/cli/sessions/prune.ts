import { shortenHome } from '../../base/paths.ts';
import { planPrune, prune } from '../../sessions/prune.ts';
import { pruneLeftovers } from '../../sessions/sites/leftovers.ts';
import { note, report } from '../output.ts';
import { sweepAndWarn } from '../sweep.ts';
import { formatTable } from '../table.ts';
import type { PruneOptions } from './options.ts';

export async function pruneAll(options: PruneOptions): Promise<void> {
  const { env } = process;
  await sweepAndWarn();
  const planned = await planPrune(env);
  const local = options.dryRun ? { removed: planned, problems: [] } : await prune(planned, env);
  const atSites = await pruneLeftovers(env, options);
  const removed = [...local.removed, ...atSites.removed];
  const problems = [...local.problems, ...atSites.problems];
  const verb = options.dryRun ? 'would remove' : 'removed';
  const rows = removed.map(({ name, reason }) => [`${verb} ${shortenHome(name, env)}`, reason]);
  report(options, removed, () => (rows.length > 0 ? formatTable(rows) : ''));
  for (const { name } of atSites.kept)
    note(`${name} belongs to no session here, and may hold work. \`sandmux prune --volumes\` deletes it.`);
  for (const problem of problems) note(problem);
  if (problems.length > 0) process.exitCode = 1;
  else if (rows.length + atSites.kept.length === 0 && !options.json) note('there is nothing to prune');
}
