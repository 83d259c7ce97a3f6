import { relative } from 'node:path';
import { splitAssignment } from '../../../base/env.ts';
import { contains, shortenHome, userHome } from '../../../base/paths.ts';
import { looksSecret } from '../../../base/secrets.ts';
import { printable } from '../../../base/text.ts';
import { entryAt } from '../../../git/core/small-file.ts';
import type { Worktree } from '../../../git/core/worktree.ts';
import { protectedPaths } from '../../../git/protection/paths.ts';
import { changesSince, listWorktree } from '../../../git/worktrees/setup-results/changes.ts';
import { keepResult } from '../../../git/worktrees/setup-results/keep.ts';
import { MIN_SECRET_LENGTH } from '../../../home/ledger.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { homeIdentity } from '../../../pipeline/setup-key.ts';
import { matching } from '../../../tools/places.ts';
import { tools } from '../../../tools/table.ts';
import type { Supervised } from '../../core/feature.ts';

/** Notes how things stand before `setup`. Returns the function that keeps its result, or throws why it does not. */
export async function prepareToKeep(
  session: Supervised,
  { path }: Worktree,
  toKeep: NonNullable<Plan['setupToKeep']>,
): Promise<(isUntouched: () => boolean) => Promise<void>> {
  const { plan, env } = session;
  const home = plan.homePlan?.dir ?? userHome(env);
  const absent = protectedPaths(plan, env).filter((each) => contains(path, each) && !entryAt(each));
  const [before, earlier] = [await listWorktree(path), perCheckoutEntries(home)];
  return async (isUntouched) => {
    const planted = absent.find((each) => entryAt(each));
    if (planted) throw new Error(`it made ${relative(path, planted)}, which programs on the host would run`);
    const outside = perCheckoutEntries(home).find((each) => !earlier.includes(each));
    if (outside) throw new Error(`it made ${printable(shortenHome(outside, { HOME: home }))} for this worktree alone`);
    session.say('setup: keeping the result for later worktrees');
    session.update({ progress: 'setup: keeping the result for later worktrees' });
    const keeping = {
      ...toKeep,
      isUntouched,
      home: homeIdentity(plan),
      secrets: secretsOf(plan),
      isRemade: (name: string) => Object.values(tools).some(({ remade }) => remade?.test(name)),
    };
    await keepResult(path, await changesSince(path, before), keeping, env);
  };
}

function perCheckoutEntries(home: string): string[] {
  const folders = Object.values(tools).flatMap((tool) => tool.perCheckout ?? []);
  return folders.flatMap((folder) => matching(home, `${folder}/*`));
}

function secretsOf({ env, secretNames, settings, homePlan }: Plan): string[] {
  const passed = settings.env.map((entry) => splitAssignment(entry)[0]);
  const names = [...secretNames, ...passed.filter((name) => looksSecret(name, env[name] ?? ''))];
  const values = [...names.map((name) => env[name] ?? ''), ...(homePlan?.secrets ?? [])];
  return [...new Set(values)].filter((value) => value.length >= MIN_SECRET_LENGTH);
}
