import { existsSync, readdirSync, statSync } from 'node:fs';
import { isTree } from '../../agents/home.ts';
import { type Change, otherPaths } from '../../agents/tree.ts';
import type { Layer } from './layers.ts';
import { readSettings, type UserFiles } from './user-files.ts';

const MAX_NAMES = 8;

/** Names all of the user's set-up that did not come along. `variables` are those that were dealt with. */
export async function describeLeftOut(
  user: UserFiles,
  layers: Layer[],
  project: string,
  variables: string[],
): Promise<string[]> {
  const { name, title, home, ownSettings: spec } = user.agent;
  const known = [
    ...[
      spec.restrictions,
      spec.providers,
      spec.others ?? [],
      spec.ignored,
      Object.values(home.user.keys).flat(),
    ].flat(),
    ...variables.map((variable) => `env.${variable}`),
  ];
  const inSettings = layers.map(({ title, tree }) => listed(title, otherPaths(tree, known)));
  const inOtherFiles = Object.entries(spec.leftBehindKeys?.(project) ?? {}).map(async ([path, keys]) => {
    const tree = await readSettings(user.locate(path)).catch(() => ({}));
    const valueAt = (key: string[]): unknown =>
      key.reduce<unknown>((value, step) => (isTree(value) ? value[step] : undefined), tree);
    return listed(
      user.show(user.locate(path)),
      keys.map((key) => ({ path: key.slice(-1), value: valueAt(key) })),
    );
  });
  const files = (spec.leftBehind ?? []).map((path) => user.locate(path)).filter(hasContent);
  const things = [...inSettings, ...(await Promise.all(inOtherFiles)), files.map((file) => user.show(file))].flat();
  const cure = `Set them up again in \`sandmux run -s ${name}\`, whose home lasts; \`mounts\` and \`env\` bring what they need.`;
  return [...(things.length > 0 ? [`${title} starts without ${things.join('; ')}. ${cure}`] : []), ...user.leftOut];
}

function listed(file: string, settings: Change[]): string[] {
  const names = settings
    .filter(({ value }) => !isEmpty(value))
    .map(({ path, value }) => path.join('.') + members(path, value));
  return names.length > 0 ? [`${names.join(', ')} from ${file}`] : [];
}

/** Only names are shown, since a value may be a secret. */
function members(path: string[], value: unknown): string {
  const names = isTree(value) && /mcp|hooks|plugins|env/i.test(path.at(-1) ?? '') ? Object.keys(value) : [];
  return names.length > 0 ? ` (${names.slice(0, MAX_NAMES).join(', ')}${names.length > MAX_NAMES ? ', …' : ''})` : '';
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

function hasContent(path: string): boolean {
  return existsSync(path) && (statSync(path).isFile() || readdirSync(path).length > 0);
}
