import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { isWritable, mountAt } from '../base/mounts.ts';
import { contains, expandHome, realPath, shortenHome } from '../base/paths.ts';
import { alternatesOf, sharesHistory } from '../git/core/alternates.ts';
import { type ConfigEntry, valuesOf } from '../git/core/config-file.ts';
import { type ConfigFile, readConfiguration, userConfigFiles } from '../git/core/config-paths.ts';
import { gitFoldersIn, usesLfs } from '../git/core/git-folders.ts';
import type { Repository } from '../git/core/project.ts';
import { entryAt } from '../git/core/small-file.ts';
import { describeLeftOut } from '../git/core/user-settings.ts';
import { TRAITS } from '../runtimes/traits.ts';
import { type Plan, withEnv, withLeftOut, withMounts } from './plan.ts';

/** Gives git in the sandbox what it needs from outside the repository to work as it does there, or names what it lacks. */
export async function withWorkingGit(start: Plan, env: Env): Promise<Plan> {
  const { repository } = start.project;
  const files = readConfiguration(repository, env);
  const [system] = userConfigFiles(env);
  const users = files.flatMap(({ path, isUsers, entries }) => (isUsers && path !== system ? entries : []));
  let plan = start.settings.copy_user_settings ? withLeftOut(start, ...describeLeftOut(users)) : start;
  if (!repository) return plan;
  const entries = files.flatMap((file) => file.entries);
  plan = withRepositoryFiles(plan, files, env);
  plan = withLfs(plan, repository, entries, env);
  if (plan.settings.git === 'read-write') plan = withUnsignedCommits(plan, entries);
  if (valuesOf(entries, 'remote', 'promisor').length > 0 && plan.settings.git === 'read-only') {
    plan = withLeftOut(
      plan,
      'This is a partial clone, so old versions of files that you have not fetched cannot be read.',
    );
  }
  return withAlternates(plan, repository, env);
}

/** Overrides git's settings in the sandbox. `GIT_CONFIG_KEY_0` would not survive agents that drop variables named like keys. */
export function withGitSettings(plan: Plan, settings: Record<string, string>): Plan {
  const words = Object.entries(settings).map(([key, value]) => `'${`${key}=${value}`.replaceAll("'", "'\\''")}'`);
  return withEnv(plan, { GIT_CONFIG_PARAMETERS: [plan.env.GIT_CONFIG_PARAMETERS ?? [], ...words].flat().join(' ') });
}

/** The repository's configuration may include a file of the main checkout, or name patterns or certificates anywhere. */
function withRepositoryFiles(plan: Plan, files: ConfigFile[], env: Env): Plan {
  const own = files.filter(({ isUsers }) => !isUsers);
  const entries = own.flatMap((file) => file.entries);
  const named = [
    ...['excludesfile', 'attributesfile'].flatMap((key) => valuesOf(entries, 'core', key)),
    ...valuesOf(entries, 'http', 'sslcainfo'),
  ]
    .map((path) => expandHome(path, env))
    .filter((path) => path.startsWith('/'));
  const isUnseen = (path: string): boolean => !mountAt(plan, path) && Boolean(entryAt(realPath(path))?.isFile());
  const isInProject = (path: string): boolean => contains(plan.project.root, realPath(path));
  const shown = [...own.map(({ path }) => path), ...named].filter((path) => isUnseen(path) && isInProject(path));
  const isSystems = (path: string): boolean => TRAITS[plan.runtime].hasHostPrograms && /^\/(etc|usr)\//.test(path);
  const missed = named
    .filter((path) => isUnseen(path) && !isInProject(path) && !isSystems(path))
    .map((path) => shortenHome(path, env));
  return withLeftOut(
    withMounts(plan, ...shown.map((path) => ({ source: realPath(path), target: path, writable: false }))),
    ...missed.map((path) => `${path}, which the repository's git settings name, stays outside. Add it to \`mounts\`.`),
  );
}

/** Git LFS stores a copy of each changed file that `git status` reads, so it needs a place where it can write. */
function withLfs(plan: Plan, { checkout, commonDir }: Repository, entries: ConfigEntry[], env: Env): Plan {
  const others = (plan.protectedFolders ?? []).some((folder) => usesLfs(folder, join(folder, '.git')));
  if (!others && !usesLfs(plan.worktree?.origin ?? checkout, commonDir)) return plan;
  if (plan.settings.git === 'read-only')
    return withGitSettings(plan, { 'lfs.storage': join(plan.home, '.cache/git-lfs') });
  const storage = expandHome(valuesOf(entries, 'lfs', 'storage').at(-1) ?? '', env);
  if (!storage.startsWith('/') || isWritable(plan, realPath(storage))) return plan;
  return withLeftOut(
    plan,
    `Git LFS keeps its files in ${storage}, so those that the agent commits would not reach you. Mount it with \`:rw\`.`,
  );
}

function withUnsignedCommits(plan: Plan, entries: ConfigEntry[]): Plan {
  const signed = ['commit', 'tag'].filter((section) =>
    valuesOf(entries, section, 'gpgsign').some((value) => /^(true|yes|on|1)$/i.test(value)),
  );
  if (signed.length === 0) return plan;
  return withLeftOut(
    withGitSettings(plan, Object.fromEntries(signed.map((section) => [`${section}.gpgsign`, 'false']))),
    'Your signing key stays outside, so commits made in the sandbox are unsigned. `sandmux commit` and `merge --squash` sign.',
  );
}

async function withAlternates(start: Plan, repository: Repository, env: Env): Promise<Plan> {
  let plan = start;
  for (const gitDir of gitFoldersIn(repository.commonDir)) {
    for (const store of alternatesOf(gitDir)) {
      if (mountAt(plan, store)) continue;
      plan = (await sharesHistory(plan.worktree?.origin ?? repository.checkout, gitDir, store, env))
        ? withMounts(plan, { source: realPath(store), target: store, writable: false })
        : withLeftOut(
            plan,
            `${store} stays outside: the repository borrows from it, but has no commit of it. If git needs it, add it to \`mounts\`.`,
          );
    }
  }
  return plan;
}
