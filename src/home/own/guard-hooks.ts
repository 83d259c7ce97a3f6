import { existsSync } from 'node:fs';
import { isTree, type Tree } from '../../agents/home.ts';
import { textAt, valueAt, withChanges } from '../../agents/tree.ts';
import { contains, expandHome, userHome } from '../../base/paths.ts';
import { trustedRealPath } from '../../base/writable-places.ts';
import type { UserFiles } from './user-files.ts';

/**
 * Divides settings into the hooks that can refuse a tool call, as far as they can run inside, and all else. One that
 * lacks its script could refuse every call, so those stay behind that name anything in the home but the hooks' folder.
 */
export function splitGuardHooks(user: UserFiles, settings: Tree, home: string): { guards: Tree; rest: Tree } {
  const { guardHooks } = user.agent.ownSettings;
  const groups = guardHooks && valueAt(settings, guardHooks.key);
  if (!guardHooks || !Array.isArray(groups)) return { guards: {}, rest: settings };
  const folder = user.locate(guardHooks.folder);
  const inHome = new RegExp(
    `(?:~|"?\\$\\{?HOME\\}?"?|${userHome(user.env).replace(/\W/g, '\\$&')})(/[^\\s"';|&<>)]*)`,
    'g',
  );
  const onHost = (path: string): string => expandHome(`~${path}`, user.env);
  const isCopied = (file: string): boolean =>
    contains(folder, file) && existsSync(file) && trustedRealPath(file, user.places) !== undefined;
  const canRun = (hook: unknown): boolean =>
    textAt(hook, 'type') !== 'http' &&
    [...(textAt(hook, 'command') ?? '').matchAll(inHome)].every(([, path = '']) => isCopied(onHost(path)));
  // The home may have another path inside.
  const moved = (hook: Tree): Tree =>
    typeof hook.command === 'string'
      ? { ...hook, command: hook.command.replaceAll(folder, () => `${home}/${guardHooks.folder}`) }
      : hook;
  const only = (tree: Tree, choose: (hooks: Tree[]) => Tree[]): Tree => {
    const chosen = groups
      .filter(isTree)
      .map((group) => ({ ...group, hooks: choose([group.hooks].flat().filter(isTree)) }))
      .filter(({ hooks }) => hooks.length > 0);
    return withChanges(tree, [{ path: guardHooks.key.split('.'), value: chosen.length > 0 ? chosen : undefined }]);
  };
  return {
    guards: only({}, (hooks) => hooks.filter(canRun).map(moved)),
    rest: only(settings, (hooks) => hooks.filter((hook) => !canRun(hook))),
  };
}
