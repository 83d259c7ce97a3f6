import { join, resolve } from 'node:path';
import { agents } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { contains, expandHome } from '../../base/paths.ts';
import { ALTERNATES_FILE } from '../core/alternates.ts';
import { readConfigFile, valuesOf } from '../core/config-file.ts';
import { configAndHookPaths } from '../core/config-paths.ts';
import { gitFoldersIn, isGitFolder } from '../core/git-folders.ts';
import { findProject, type Repository } from '../core/project.ts';
import { entryAt } from '../core/small-file.ts';
import type { Plan } from '../../pipeline/plan.ts';

/** What sandmux, a shell, an editor or an agent on the host obeys when it is opened in a folder. */
const RUN_BY_THE_HOST = [
  ...['sandbox.toml', '.envrc', '.mcp.json', '.vscode', '.idea'],
  ...['mise.toml', '.mise.toml', 'mise.local.toml', '.mise.local.toml', 'mise/config.toml', '.mise'],
  ...['.config/mise.toml', '.config/mise'],
  ...Object.values(agents).flatMap((agent) => agent.projectFiles),
];

/** The paths that would give a sandbox the user's rights later, if it could write them. They need not exist. */
export function protectedPaths(plan: Plan, env: Env): string[] {
  const folders = plan.protectedFolders ?? [];
  const writable = writableGitFolders(plan, env);
  const paths = [
    ...folders.flatMap((folder) => [...RUN_BY_THE_HOST, '.git'].map((name) => join(folder, name))),
    ...repositoriesOf(plan).flatMap((repository) => [repository.commonDir, ...configAndHookPaths(repository, env)]),
  ].filter((path) => !writable.includes(path) && !isFreed(plan, path, env));
  const ownEntry = join(plan.dir, '.git');
  const otherWorktrees = writable.map((folder) => join(folder, 'worktrees')).filter((folder) => entryAt(folder));
  return [
    ...new Set([
      ...paths,
      ...gitControls(plan, env),
      ...otherWorktrees,
      ...(writable.includes(ownEntry) ? [] : [ownEntry]),
    ]),
  ];
}

/** What says which configuration, hooks and objects apply, in each git folder that may be writable. */
export function gitControls(plan: Plan, env: Env): string[] {
  return writableGitFolders(plan, env).flatMap((folder) => {
    const usesOwnConfig = valuesOf(readConfigFile(join(folder, 'config')), 'extensions', 'worktreeconfig').length > 0;
    const { gitDir, commonDir } = plan.project.repository ?? {};
    const isLinked = folder === gitDir && folder !== commonDir;
    const names = ['commondir', ...(isLinked ? ['gitdir'] : ['config', 'hooks', ALTERNATES_FILE])];
    return [...names, ...(isLinked || usesOwnConfig ? ['config.worktree'] : [])].map((name) => join(folder, name));
  });
}

/** A bare repository has no files to work on, so it is writable whatever `git` says. No setting frees the project's own. */
function writableGitFolders(plan: Plan, env: Env): string[] {
  const own = plan.project.repository;
  const mayCommit = plan.settings.git === 'read-write';
  const others = repositoriesOf(plan)
    .filter(({ checkout, commonDir }) => (mayCommit || checkout === commonDir) && !isFreed(plan, commonDir, env))
    .map(({ commonDir }) => commonDir);
  const folders = [...(own && mayCommit ? [own.gitDir, own.commonDir] : []), ...others];
  return [...new Set(folders.flatMap(gitFoldersIn))];
}

function repositoriesOf({ dir, project, protectedFolders = [] }: Plan): Repository[] {
  const found = protectedFolders.flatMap((folder) => {
    if (folder === dir) return project.repository ?? [];
    return isGitFolder(folder)
      ? { checkout: folder, gitDir: folder, commonDir: folder }
      : (findProject(folder).repository ?? []);
  });
  return [...new Map(found.map((repository) => [repository.checkout, repository])).values()];
}

function isFreed({ settings, dir }: Plan, path: string, env: Env): boolean {
  return settings.unprotected_paths.some((free) => contains(resolve(dir, expandHome(free, env)), path));
}
