import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import type { Env } from './env.ts';
import { contains, realPath } from './paths.ts';

/** The absolute folders on PATH. A relative one would mean whatever folder a sandbox can write. */
export function pathDirs(env: Env): string[] {
  return [...new Set((env.PATH ?? '').split(':').filter(isAbsolute))].map((dir) => resolve(dir));
}

/** Where a shell in `cwd` would find the command. */
export function findProgram(name: string, env: Env, cwd = '/'): string | undefined {
  if (name.includes('/')) return [resolve(cwd, name)].find(isExecutable);
  return pathDirs(env)
    .map((dir) => join(dir, name))
    .find(isExecutable);
}

const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';

/**
 * Finds a program that sandmux itself will run on the host. PATH often holds folders of a project, such as
 * `node_modules/.bin` or a virtual environment, where an agent can plant any name, so those are passed over.
 */
export function findHostProgram(name: string, env: Env, workspaces: string[] = []): string | undefined {
  return pathDirs({ PATH: `${env.PATH ?? ''}:${SYSTEM_PATH}` })
    .filter((dir) => !/\/(node_modules|\.?venv)\//.test(dir))
    .map((dir) => join(dir, name))
    .find((file) => isExecutable(file) && !workspaces.some((workspace) => contains(workspace, realPath(file))));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
