import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Env, pickEnv } from '../base/env.ts';
import { realPath, userHome } from '../base/paths.ts';
import { pathDirs } from '../base/programs.ts';
import { firstPlace, foldersAbove, matching } from './places.ts';
import { tools } from './table.ts';
import type { Place, ProjectEnvironment } from './tool.ts';

const table = Object.values(tools);

/** What a sandbox that has the host's programs is shown for the tools of the table, when it works in `dir`. */
export function toolPaths(env: Env, dir: string): string[] {
  const installed = foundPlaces(env).flatMap(({ root, shown, prefixes }) =>
    [...shown, ...(prefixes ? [prefixes] : [])].flatMap((pattern) => matching(root, pattern)),
  );
  const needed = projectEnvironments(dir, env).flatMap(({ needs = [] }) => needs);
  return [...installed, ...versionFiles(env, dir), ...needed];
}

/** The variables with which those tools find themselves and choose their versions. */
export function toolVariables(env: Env): Record<string, string> {
  const moved = foundPlaces(env).flatMap(({ root, roots }) => {
    const variable = /^\$(\w+)$/.exec(roots[0] ?? '')?.[1];
    const isUsual = roots.some((path) => root === join(userHome(env), path));
    return variable && (env[variable] || !isUsual) ? [[variable, root] as const] : [];
  });
  const named = pickEnv(env, (name) => table.some(({ machineVariables }) => machineVariables?.test(name)));
  return { ...named, ...Object.fromEntries(moved) };
}

/** Every folder that may be one installation of a tool. */
export function installationPrefixes(env: Env): string[] {
  const managed = foundPlaces(env).flatMap(({ root, prefixes }) => [
    root,
    ...(prefixes ? matching(root, prefixes) : []),
  ]);
  const onPath = [...pathDirs(env), dirname(process.execPath)].map((dir) => dirname(realPath(dir)));
  return [...new Set(['/', ...managed, ...onPath])];
}

export function isNeededWhole(prefix: string): boolean {
  return table.some(({ prefixMarker }) => prefixMarker && existsSync(join(prefix, prefixMarker)));
}

export function projectEnvironments(dir: string, env: Env): ProjectEnvironment[] {
  return table.flatMap((tool) => tool.environments?.(dir, env) ?? []);
}

function foundPlaces(env: Env): (Place & { root: string })[] {
  return table
    .flatMap((tool) => tool.places ?? [])
    .flatMap((place) => {
      const root = firstPlace(place.roots, env);
      return root ? [{ ...place, root }] : [];
    });
}

/** A folder above this project may be another's workspace, so only the home's own may be links. */
function versionFiles(env: Env, dir: string): string[] {
  const names = table.flatMap((tool) => tool.versionFiles ?? []);
  const filesIn = (folder: string): string[] => names.map((name) => join(folder, name));
  const above = foldersAbove(dir).flatMap(filesIn);
  return [...filesIn(userHome(env)), ...above.filter((file) => existsSync(file) && lstatSync(file).isFile())];
}
