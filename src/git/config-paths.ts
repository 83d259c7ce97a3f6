import { basename, dirname, join, resolve } from 'node:path';
import type { Env } from '../base/env.ts';
import { expandHome, realPath, userHome, xdgDir } from '../base/paths.ts';
import { readConfigFile, valuesOf } from './config-file.ts';
import { entriesOf } from './git-folders.ts';
import type { Repository } from './project.ts';

const MAX_FILES = 100;

/**
 * Where git on the host takes this repository's configuration and hooks from, whether or not anything is there yet.
 * Conditional includes and overridden values count too, since a change of branch can bring them into force.
 */
export function configAndHookPaths({ checkout, gitDir, commonDir }: Repository, env: Env): string[] {
  const files = new Set([...userConfigFiles(env), join(commonDir, 'config'), join(gitDir, 'config.worktree')]);
  const hookFolders = [join(commonDir, 'hooks')];
  for (const file of files) {
    const entries = readConfigFile(file);
    const included = [...valuesOf(entries, 'include', 'path'), ...valuesOf(entries, 'includeif', 'path')];
    for (const path of included) if (files.size < MAX_FILES) files.add(resolve(dirname(file), expandHome(path, env)));
    for (const path of valuesOf(entries, 'core', 'hookspath')) {
      if (path) hookFolders.push(resolve(checkout, expandHome(path, env)));
    }
  }
  return [...files, ...hookFolders.flatMap(withScriptsThatItRuns)];
}

function userConfigFiles(env: Env): string[] {
  return [
    env.GIT_CONFIG_SYSTEM || '/etc/gitconfig',
    join(xdgDir(env, 'XDG_CONFIG_HOME', '.config'), 'git/config'),
    env.GIT_CONFIG_GLOBAL || join(userHome(env), '.gitconfig'),
  ];
}

function withScriptsThatItRuns(folder: string): string[] {
  const linked = entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map((entry) => realPath(join(folder, entry.name)));
  // Husky points git at `.husky/_`, whose stubs run the scripts one level up.
  return [basename(folder) === '_' ? dirname(folder) : folder, ...linked];
}
