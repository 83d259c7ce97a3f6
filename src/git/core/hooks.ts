import { readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { contains, realPath, userHome } from '../../base/paths.ts';
import { pathDirs } from '../../base/programs.ts';
import { hookFolders, readConfiguration, scriptsFolder, type HookFolder } from './config-paths.ts';
import { entriesOf, searchFolders } from './git-folders.ts';
import type { Repository } from './project.ts';
import { entryAt, readSmallFile } from './small-file.ts';

// git passes over a hook that it cannot find, and says nothing. So a sandbox in which commits are made is shown all
// that the hooks consist of, and what cannot be shown is named.

/** Something of the host's that a sandbox needs to see, read-only, at the path where git will look for it. */
export interface Shown {
  source: string;
  target: string;
}

interface HookFiles {
  shown: Shown[];
  /** Hooks elsewhere in the user's files. The repository alone names them, which is no reason to show them. */
  withheld: Shown[];
}

const HOOK_NAME = /^(pre|post|prepare|commit|applypatch|reference)-[a-z-]+$/;
const HUSKY_STUB = /^#!.*\n\. ".*\/h"\s*$/;
const SYSTEM = /^\/(usr|bin|opt|etc|nix\/store)\//;
const DEPENDENCY_FOLDERS = ['node_modules', 'vendor'];
const SEARCHED_FOLDERS = 2000;

/** The hooks in a folder. One that is a link counts even if it leads nowhere. */
export function hooksIn(folder: string): string[] {
  return entriesOf(realPath(folder))
    .filter((entry) => HOOK_NAME.test(entry.name) && !entry.isDirectory())
    .map(({ name }) => name);
}

/** husky has a stub for every hook, which does nothing unless the project has a script of that name. */
export function isIdleStub(hook: string): boolean {
  const scripts = scriptsFolder(dirname(hook));
  return (
    scripts !== dirname(hook) && !entryAt(join(scripts, basename(hook))) && HUSKY_STUB.test(readSmallFile(hook) ?? '')
  );
}

/** The hooks that lie outside the checkout and its git folder. `project` lists the project's other checkouts. */
export function findHookFiles(
  repository: Repository,
  { project, hasHostPrograms }: { project: string[]; hasHostPrograms: boolean },
  env: Env,
): HookFiles {
  const found: HookFiles = { shown: [], withheld: [] };
  const within = (folders: string[], path: string): boolean => folders.some((folder) => contains(folder, path));
  const isSeen = (path: string): boolean =>
    within([repository.checkout, repository.commonDir], path) ||
    (hasHostPrograms && (SYSTEM.test(path) || pathDirs(env).includes(dirname(path))));
  for (const { path, isUsers } of foldersOf(repository, env)) {
    const folder = realPath(path);
    // A link in the checkout came with the branch, so it brings in nothing.
    const mayShow = (real: string): boolean =>
      !contains(real, realPath(userHome(env))) &&
      (isUsers || (within(project, real) && !contains(repository.checkout, folder)));
    const lookedFor = isSeen(path) ? leadsTo(path) : path;
    const hooks = hooksIn(folder);
    if (hooks.length > 0 && !isSeen(folder)) {
      if (!mayShow(scriptsFolder(folder))) {
        found.withheld.push(...hooks.map((name) => ({ source: join(folder, name), target: join(lookedFor, name) })));
        continue;
      }
      const targets = new Set([folder, lookedFor].map(scriptsFolder));
      found.shown.push(...[...targets].map((target) => ({ source: scriptsFolder(folder), target })));
    }
    for (const hook of hooks.map((name) => join(folder, name))) {
      const [source, target] = [realPath(hook), leadsTo(hook)];
      if (isSeen(target) || contains(folder, target) || !entryAt(source)?.isFile()) continue;
      found[mayShow(source) ? 'shown' : 'withheld'].push({ source, target });
    }
  }
  return found;
}

export function hasHooks(repository: Repository, env: Env): boolean {
  return foldersOf(repository, env).some(({ path }) => hooksIn(path).length > 0);
}

/** The folders in a checkout that hold its hooks, as paths from its top. A new worktree lacks their ignored files. */
export function hookFoldersInCheckout(repository: Repository, env: Env): string[] {
  const { checkout, commonDir } = repository;
  return foldersOf(repository, env)
    .map(({ path }) => scriptsFolder(path))
    .filter((path) => path !== checkout && contains(checkout, path) && !contains(commonDir, path))
    .map((path) => relative(checkout, path));
}

/** The packages that are installed in a checkout, which its hooks are apt to run. */
export function dependencyFolders(checkout: string): string[] {
  const found: string[] = [];
  searchFolders(checkout, SEARCHED_FOLDERS, (dir, entries) => {
    const folders = entries.filter((entry) => entry.isDirectory());
    const installed = folders.filter(
      ({ name }) => DEPENDENCY_FOLDERS.includes(name) || entryAt(join(dir, name, 'pyvenv.cfg')),
    );
    found.push(...installed.map(({ name }) => join(dir, name)));
    return folders.filter((entry) => !installed.includes(entry) && !entry.name.startsWith('.'));
  });
  return found;
}

function foldersOf(repository: Repository, env: Env): HookFolder[] {
  return hookFolders(repository, readConfiguration(repository, env), env);
}

/** Where a link points, without following any further link. Any other path gives itself. */
function leadsTo(path: string): string {
  return entryAt(path)?.isSymbolicLink() ? resolve(dirname(path), readlinkSync(path)) : path;
}
