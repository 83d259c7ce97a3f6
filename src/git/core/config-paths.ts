import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { expandHome, realPath, userHome, xdgDir } from '../../base/paths.ts';
import { readConfigFile, valuesOf, type ConfigEntry } from './config-file.ts';
import { entriesOf } from './git-folders.ts';
import type { Repository } from './project.ts';
import { PATTERN_FILES, patternFile } from './user-settings.ts';

export interface ConfigFile {
  path: string;
  /** Whether it belongs to the user rather than to the repository, which a sandbox may have made. */
  isUsers: boolean;
  entries: ConfigEntry[];
}

export interface HookFolder {
  path: string;
  /** Whether the user's own configuration names this very folder, for all repositories. */
  isUsers: boolean;
}

const MAX_FILES = 100;

/**
 * The files that git on the host takes this repository's configuration from, whether or not they are there yet.
 * Conditional includes count too, since a change of branch can bring them into force.
 */
export function readConfiguration(repository: Repository | undefined, env: Env): ConfigFile[] {
  const own = repository ? [join(repository.commonDir, 'config'), join(repository.gitDir, 'config.worktree')] : [];
  const files: ConfigFile[] = [];
  const read = (path: string, isUsers: boolean): void => {
    if (files.length >= MAX_FILES || files.some((file) => file.path === path)) return;
    const entries = readConfigFile(path);
    files.push({ path, isUsers, entries });
    const included = [...valuesOf(entries, 'include', 'path'), ...valuesOf(entries, 'includeif', 'path')];
    for (const other of included) read(resolve(dirname(path), expandHome(other, env)), isUsers);
  };
  for (const path of userConfigFiles(env)) read(path, true);
  for (const path of own) read(path, false);
  return files;
}

/** The system's file comes first. */
export function userConfigFiles(env: Env): string[] {
  return [
    env.GIT_CONFIG_SYSTEM || '/etc/gitconfig',
    join(xdgDir(env, 'XDG_CONFIG_HOME', '.config'), 'git/config'),
    env.GIT_CONFIG_GLOBAL || join(userHome(env), '.gitconfig'),
  ];
}

/** The files of certificates that the user's own configuration names, for any host and any repository. */
export function userCertificateFiles(env: Env): string[] {
  return readConfiguration(undefined, env)
    .flatMap(({ entries }) => valuesOf(entries, 'http', 'sslcainfo'))
    .map((path) => expandHome(path, env))
    .filter(isAbsolute);
}

/** Every folder that git may take hooks from. Values that are overridden count too. */
export function hookFolders({ checkout, commonDir }: Repository, files: ConfigFile[], env: Env): HookFolder[] {
  const configured = files.flatMap(({ entries, isUsers }) =>
    valuesOf(entries, 'core', 'hookspath')
      .filter(Boolean)
      .map((value) => expandHome(value, env))
      .map((path) => ({ path: resolve(checkout, path), isUsers: isUsers && isAbsolute(path) })),
  );
  return [{ path: join(commonDir, 'hooks'), isUsers: false }, ...configured];
}

/** What the host's git obeys in this repository, and the user's files that are copied into every sandbox. */
export function configAndHookPaths(repository: Repository, env: Env): string[] {
  const files = readConfiguration(repository, env);
  const users = files.flatMap(({ isUsers, entries }) => (isUsers ? entries : []));
  const patterns = Object.entries(PATTERN_FILES).flatMap(([key, name]) =>
    [undefined, ...valuesOf(users, 'core', key.slice('core.'.length))].flatMap(
      (setting) => patternFile(name, setting, env) ?? [],
    ),
  );
  const hooks = hookFolders(repository, files, env).flatMap(({ path }) => withScriptsThatItRuns(path));
  return [...files.map(({ path }) => path), ...patterns, ...hooks];
}

/** Husky points git at `.husky/_`, whose stubs run the scripts one level up. */
export function scriptsFolder(hookFolder: string): string {
  return basename(hookFolder) === '_' ? dirname(hookFolder) : hookFolder;
}

function withScriptsThatItRuns(folder: string): string[] {
  const linked = entriesOf(realPath(folder))
    .filter((entry) => entry.isSymbolicLink())
    .map((entry) => realPath(join(folder, entry.name)));
  return [scriptsFolder(folder), ...linked];
}
