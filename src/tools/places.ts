import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { Env } from '../base/env.ts';
import { expandHome, userHome, xdgDir } from '../base/paths.ts';

const XDG_FOLDERS = { '.config': 'XDG_CONFIG_HOME', '.local/share': 'XDG_DATA_HOME', '.cache': 'XDG_CACHE_HOME' };

/** Where a path of the table is for this user. `undefined` if it starts with a variable that names no place. */
export function userPlace(path: string, env: Env): string | undefined {
  const [, variable, rest = ''] = /^\$(\w+)(.*)/.exec(path) ?? [];
  if (variable) {
    const value = expandHome(env[variable] ?? '', env);
    return isAbsolute(value) ? resolve(value + rest) : undefined;
  }
  const xdg = Object.entries(XDG_FOLDERS).find(([folder]) => path.startsWith(`${folder}/`));
  return xdg ? join(xdgDir(env, xdg[1], xdg[0]), path.slice(xdg[0].length)) : resolve(userHome(env), path);
}

export function firstPlace(paths: string[], env: Env): string | undefined {
  return paths.map((path) => userPlace(path, env)).find((place) => place && existsSync(place));
}

/** The paths below a root that exist. A step that ends in `*` matches the entries that start so, but no dot files. */
export function matching(root: string, pattern: string): string[] {
  const follow = (dir: string, step: string): string[] =>
    step.endsWith('*')
      ? namesIn(dir)
          .filter((name) => name.startsWith(step.slice(0, -1)) && !name.startsWith('.'))
          .map((name) => join(dir, name))
      : [join(dir, step)].filter((path) => existsSync(path));
  return pattern.split('/').reduce((dirs, step) => dirs.flatMap((dir) => follow(dir, step)), [root]);
}

/** The folders above a path, nearest first. */
export function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}
