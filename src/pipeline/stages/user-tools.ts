import { join, relative } from 'node:path';
import { contains, realPath } from '../../base/paths.ts';
import { trustedRealPath, writablePlaces } from '../../base/writable-places.ts';
import { pathBesideHome, shortHash } from '../../home/location.ts';
import { TRAITS } from '../../runtimes/traits.ts';
import { CarriedSettings } from '../../tools/carry.ts';
import { installationPrefixes, projectEnvironments } from '../../tools/installations.ts';
import { tools } from '../../tools/table.ts';
import { SESSION_PREFIX, type Situation, type Writes } from '../../tools/tool.ts';
import { type Context, type Plan, type Stage, withEnv, withLeftOut, withMounts } from '../plan.ts';

/** Brings the settings of the user's tools along without their tokens, and gives each tool a place to write. */
export const bringTools: Stage = async (start, context) => {
  if (!start.homePlan) return start;
  const situation: Situation = {
    env: context.env,
    home: start.home,
    homeOnHost: start.homePlan.dir,
    prefix: join(start.home, SESSION_PREFIX),
    hasHostPrograms: TRAITS[start.runtime].hasHostPrograms,
  };
  const plan = await withSettings({ ...start, extraPath: [join(situation.prefix, 'bin')] }, situation);
  const writing = Object.values(tools).reduce((next, tool) => withWrites(next, tool.writes?.(situation)), plan);
  return withOwnEnvironments(writing, situation, context);
};

/** Covers the files with tokens that the runtime's mounts have brought into view. */
export const coverToolTokens: Stage = (plan) =>
  Object.entries(plan.tools?.covers ?? {}).reduce((next, [target, content], index) => {
    const around = plan.mounts.filter((mount) => mount.source === mount.target && contains(mount.target, target));
    if (around.length === 0 || around.some((mount) => mount.writable || mount.target === target)) return next;
    const path = `covers/${index}`;
    const cover = { source: join(plan.runDir, path), target, writable: false };
    return withMounts({ ...next, runFiles: [...next.runFiles, { path, content }] }, cover);
  }, plan);

async function withSettings(plan: Plan, situation: Situation): Promise<Plan> {
  const writable = [plan.dir, ...writablePlaces(plan, situation.env)];
  const carried = await CarriedSettings.read(
    {
      ...situation,
      passed: plan.env,
      proxied: plan.settings.network !== 'open',
      visible: [...mirroredPaths(plan), ...(situation.hasHostPrograms ? ['/etc', '/usr'] : [])],
      isPlanted: (path) => trustedRealPath(path, writable) === undefined,
    },
    situation.hasHostPrograms ? installationPrefixes(situation.env) : [],
  );
  const { files, registries, covers, certificateFiles } = carried;
  const certificates = Object.entries(carried.certificates).map(([target, source]) => ({
    source,
    target,
    writable: false,
  }));
  const next = withEnv({ ...plan, tools: { files, registries, covers, certificateFiles } }, carried.env);
  return withLeftOut(withMounts(next, ...certificates), ...carried.leftOut);
}

/** A variable that the user passed has the last word. */
function withWrites(plan: Plan, { env = {}, options = {}, path = [], files = {}, stores = [] }: Writes = {}): Plan {
  const joined = Object.entries(options).map(
    ([name, words]) => [name, `${words} ${plan.env[name] ?? ''}`.trim()] as const,
  );
  const next: Plan = {
    ...plan,
    env: { ...env, ...plan.env, ...Object.fromEntries(joined) },
    extraPath: [...(plan.extraPath ?? []), ...path],
    tools: plan.tools && { ...plan.tools, files: { ...plan.tools.files, ...files } },
  };
  const unmounted = stores
    .map(realPath)
    .filter((store) => !mirroredPaths(plan).some((shown) => contains(shown, store)));
  return unmounted.reduce(withStore, next);
}

/** A tool that finds an environment's interpreter missing deletes the environment, so it must not find the user's. */
function withOwnEnvironments(start: Plan, { hasHostPrograms }: Situation, { env }: Context): Plan {
  if (start.worktree) return start;
  return projectEnvironments(start.dir, env)
    .filter(({ needs }) => !needs || !hasHostPrograms)
    .reduce((plan, { path }) => {
      const why = hasHostPrograms ? 'is no installation that sandmux knows' : 'is not in the image';
      const sentence = `The interpreter of ${relative(plan.dir, path)} ${why}, so the session has a separate one there, empty at first.`;
      return withLeftOut(withStore(plan, path), sentence);
    }, start);
}

/** It lies beside the home, because a sandbox could swap a folder of the home for a link before it is mounted. */
function withStore(plan: Plan, target: string): Plan {
  if (!plan.homePlan) return plan;
  const source = pathBesideHome(plan.homePlan.dir, `stores/${shortHash(target)}`);
  return withMounts(
    { ...plan, missingFolders: [...(plan.missingFolders ?? []), source] },
    { source, target, writable: true },
  );
}

/** What the user's own mounts and the workspace show at its own place. */
function mirroredPaths({ mounts }: Plan): string[] {
  return mounts.filter(({ source, target }) => source === target).map(({ target }) => target);
}
