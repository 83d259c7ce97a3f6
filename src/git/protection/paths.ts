import { join, relative, resolve } from 'node:path';
import type { AgentTable } from '../../agents/entry.ts';
import { agents } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { isWritable, makeReadOnly, type View } from '../../base/mounts.ts';
import { contains, expandHome, realPath } from '../../base/paths.ts';
import { ALTERNATES_FILE } from '../core/alternates.ts';
import { readConfigFile, valuesOf } from '../core/config-file.ts';
import { configAndHookPaths } from '../core/config-paths.ts';
import { gitFoldersIn, isGitFolder } from '../core/git-folders.ts';
import { findProject, type Project, type Repository } from '../core/project.ts';
import { entryAt } from '../core/small-file.ts';

/** The part of a launch's plan that says what is to be protected. */
export interface Workspace extends View {
  dir: string;
  project: Project;
  settings: { git: 'read-only' | 'read-write'; unprotected_paths: string[] };
  protectedFolders?: string[];
  agentSettings?: AgentTable;
  warnings: string[];
}

/** What sandmux, a shell, an editor or an agent on the host obeys when it is opened in a folder. */
const RUN_BY_THE_HOST = [
  ...['sandbox.toml', '.envrc', '.mcp.json', '.vscode', '.idea'],
  ...['mise.toml', '.mise.toml', 'mise.local.toml', '.mise.local.toml', 'mise/config.toml', '.mise'],
  ...['.config/mise.toml', '.config/mise'],
  ...Object.values(agents).flatMap((agent) => agent.projectFiles),
];

/** Whether a file, by its path from the top of a workspace, has a mount of its own, which is lost when it is replaced. */
export function isProtectedFile(path: string): boolean {
  return RUN_BY_THE_HOST.includes(path);
}

/** Makes each protected path read-only, wherever the sandbox could write it. */
export function protectPaths<Plan extends Workspace>(plan: Plan, env: Env): Plan {
  return protectedPaths(plan, env).sort().reduce(protect, plan);
}

/** The paths that would give a sandbox the user's rights later, if it could write them. They need not exist. */
export function protectedPaths(plan: Workspace, env: Env): string[] {
  const folders = plan.protectedFolders ?? [];
  const writable = writableGitFolders(plan, env);
  const ofOwnAgents = Object.values(plan.agentSettings ?? {}).flatMap((agent) => agent?.project_files ?? []);
  const paths = [
    ...folders.flatMap((folder) => [...RUN_BY_THE_HOST, ...ofOwnAgents, '.git'].map((name) => join(folder, name))),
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
export function gitControls(plan: Workspace, env: Env): string[] {
  return writableGitFolders(plan, env).flatMap((folder) => {
    const usesOwnConfig = valuesOf(readConfigFile(join(folder, 'config')), 'extensions', 'worktreeconfig').length > 0;
    const { gitDir, commonDir } = plan.project.repository ?? {};
    const isLinked = folder === gitDir && folder !== commonDir;
    const names = ['commondir', ...(isLinked ? ['gitdir'] : ['config', 'hooks', ALTERNATES_FILE])];
    return [...names, ...(isLinked || usesOwnConfig ? ['config.worktree'] : [])].map((name) => join(folder, name));
  });
}

/** A bare repository has no files to work on, so it is writable whatever `git` says. No setting frees the project's own. */
function writableGitFolders(plan: Workspace, env: Env): string[] {
  const own = plan.project.repository;
  const mayCommit = plan.settings.git === 'read-write';
  const others = repositoriesOf(plan)
    .filter(({ checkout, commonDir }) => (mayCommit || checkout === commonDir) && !isFreed(plan, commonDir, env))
    .map(({ commonDir }) => commonDir);
  const folders = [...(own && mayCommit ? [own.gitDir, own.commonDir] : []), ...others];
  return [...new Set(folders.flatMap(gitFoldersIn))];
}

function repositoriesOf({ dir, project, protectedFolders = [] }: Workspace): Repository[] {
  const found = protectedFolders.flatMap((folder) => {
    if (folder === dir) return project.repository ?? [];
    return isGitFolder(folder)
      ? { checkout: folder, gitDir: folder, commonDir: folder }
      : (findProject(folder).repository ?? []);
  });
  return [...new Map(found.map((repository) => [repository.checkout, repository])).values()];
}

function isFreed({ settings, dir }: Workspace, path: string, env: Env): boolean {
  return settings.unprotected_paths.some((free) => contains(resolve(dir, expandHome(free, env)), path));
}

/** A mount cannot cover a link, and binding through one would bring in whatever it leads to. */
function protect<Plan extends Workspace>(plan: Plan, path: string): Plan {
  if (!entryAt(path)) return plan;
  const real = realPath(path);
  const isLink = real !== path || entryAt(path)?.isSymbolicLink();
  const next = isLink && isWritable(plan, path) ? warnOnce(plan, linkWarning(relative(plan.dir, path))) : plan;
  const stat = entryAt(real);
  if (!(stat?.isFile() || stat?.isDirectory()) || !isWritable(next, real)) return next;
  return contains(real, plan.dir) ? warnOnce(next, wholeWorkspaceWarning(real)) : makeReadOnly(next, real);
}

export function warnOnce<Plan extends Workspace>(plan: Plan, warning: string): Plan {
  return plan.warnings.includes(warning) ? plan : { ...plan, warnings: [...plan.warnings, warning] };
}

function linkWarning(path: string): string {
  return `${path} is reached through a link, which the sandbox can replace. sandmux will tell you if it does.`;
}

function wholeWorkspaceWarning(path: string): string {
  return `${path} holds hooks or settings that the host runs, and cannot be read-only because the workspace is in it.`;
}
