import { join, resolve } from 'node:path';
import { agents } from '../agents/table.ts';
import type { Env } from '../base/env.ts';
import { contains } from '../base/paths.ts';
import { configAndHookPaths } from '../git/config-paths.ts';
import { readConfigFile, valuesOf } from '../git/config-file.ts';
import { gitFoldersIn, subfolders, submodulesOf } from '../git/git-folders.ts';
import { declaredCheckout, findProject } from '../git/project.ts';
import { entryAt } from '../git/small-file.ts';
import type { Mount } from '../runtimes/runtime.ts';
import type { Plan } from './plan.ts';

/** What sandmux, a shell, an editor or an agent on the host obeys when it is opened in a folder. */
const RUN_BY_THE_HOST = [
  ...['sandbox.toml', '.envrc', '.mcp.json', '.vscode', '.idea', 'mise.toml', '.mise.toml', 'mise.local.toml'],
  ...Object.values(agents).flatMap((agent) => agent.projectFiles),
];

/** The paths that would give a sandbox the user's rights later, if it could write them. They need not exist. */
export function protectedPaths(plan: Plan, env: Env): string[] {
  const { repository } = plan.project;
  const nested = nestedCheckouts(plan);
  const repositories = [repository, ...nested.map((dir) => findProject(dir).repository)];
  const freed = plan.settings.unprotected_paths.map((path) => resolve(plan.dir, path));
  const inWorkspace = [
    ...RUN_BY_THE_HOST.map((name) => join(plan.dir, name)),
    ...nested.map((dir) => join(dir, '.git')),
    ...repositories.flatMap((found) => (found ? configAndHookPaths(found, env) : [])),
  ].filter((path) => !freed.some((free) => contains(free, path)));
  const ownEntry = join(plan.dir, '.git');
  const otherWorktrees = writableGitFolders(plan)
    .map((folder) => join(folder, 'worktrees'))
    .filter((folder) => entryAt(folder));
  const paths = [
    ...inWorkspace,
    ...gitControls(plan),
    ...otherWorktrees,
    ...(ownEntry === repository?.gitDir ? [] : [ownEntry]),
  ];
  return [...new Set(paths)];
}

/** What says which configuration and hooks apply, in each git folder that may be writable. No setting frees these. */
export function gitControls(plan: Plan): string[] {
  const { repository } = plan.project;
  return writableGitFolders(plan).flatMap((folder) => {
    const usesOwnConfig = valuesOf(readConfigFile(join(folder, 'config')), 'extensions', 'worktreeconfig').length > 0;
    const isLinked = folder === repository?.gitDir && folder !== repository.commonDir;
    const names = ['commondir', ...(isLinked ? ['gitdir'] : ['config', 'hooks'])];
    return [...names, ...(isLinked || usesOwnConfig ? ['config.worktree'] : [])].map((name) => join(folder, name));
  });
}

function writableGitFolders({ project: { repository }, settings }: Plan): string[] {
  return repository && settings.git === 'read-write' ? gitFoldersIn(repository.gitDir) : [];
}

/** The mount through which the sandbox could write a path of the host, at that same path. */
export function writableMountOf({ mounts, hidden }: Plan, path: string): Mount | undefined {
  const deepest = mounts
    .filter((mount) => contains(mount.target, path))
    .sort((a, b) => a.target.length - b.target.length)
    .at(-1);
  if (deepest && hidden.some((folder) => contains(folder, path) && contains(deepest.target, folder))) return undefined;
  return deepest?.writable && deepest.source === deepest.target ? deepest : undefined;
}

/** Submodules, and the repositories directly in the workspace. A launch has no time to search all of it. */
function nestedCheckouts({ dir, project: { repository } }: Plan): string[] {
  const known = repository
    ? [
        ...submodulesOf(repository.checkout),
        ...gitFoldersIn(repository.gitDir).flatMap((d) => declaredCheckout(d) ?? []),
      ]
    : [];
  return [...new Set([...known, ...subfolders(dir)])].filter(
    (folder) => folder !== dir && contains(dir, folder) && entryAt(join(folder, '.git')),
  );
}
