import { existsSync, readdirSync, statSync } from 'node:fs';
import { isTree } from '../../agents/home.ts';
import { type Change, otherPaths } from '../../agents/tree.ts';
import { type OwnServer, serversIn } from '../mcp/own-servers.ts';
import type { Layer } from './layers.ts';
import { readSettings, type UserFiles } from './user-files.ts';

const MAX_NAMES = 8;

/**
 * Names all of the user's set-up that did not come along. `variables` are those that were dealt with, and `declared` the
 * MCP servers of sandmux's own settings.
 */
export async function describeLeftOut(
  user: UserFiles,
  layers: Layer[],
  project: string,
  variables: string[],
  declared: string[],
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
  const inSettings = layers.map(({ title, tree }) => ({ title, settings: otherPaths(tree, known) }));
  const inOtherFiles = Object.entries(spec.leftBehindKeys?.(project) ?? {}).map(async ([path, keys]) => {
    const tree = await readSettings(user.locate(path)).catch(() => ({}));
    const valueAt = (key: string[]): unknown =>
      key.reduce<unknown>((value, step) => (isTree(value) ? value[step] : undefined), tree);
    const settings = keys.map((key) => ({ path: key.slice(-1), value: valueAt(key) }));
    return { title: user.show(user.locate(path)), settings };
  });
  const files = (spec.leftBehind ?? []).map((path) => user.locate(path)).filter(hasContent);
  const sources = [...inSettings, ...(await Promise.all(inOtherFiles))];
  const servers = sources.flatMap(({ settings }) => settings.flatMap(serversIn));
  const things = [
    ...sources.flatMap(({ title, settings }) => listed(title, settings)),
    ...files.map((file) => user.show(file)),
  ];
  const cure = `Set them up again in \`sandmux run -s ${name}\`, whose home lasts; \`mounts\` and \`env\` bring what they need.`;
  return [
    ...(things.length > 0 ? [`${title} starts without ${things.join('; ')}. ${cure}`] : []),
    ...describeServers(title, servers, declared),
    ...user.leftOut,
  ];
}

function describeServers(title: string, servers: OwnServer[], declared: string[]): string[] {
  const known = declared.map((name) => name.toLowerCase());
  const left = servers.filter(({ name, isEnabled }) => isEnabled && !known.includes(name.toLowerCase()));
  if (left.length === 0) return [];
  const names = [...new Set(left.map(({ name }) => name))];
  return [`${title} starts without your MCP servers (${some(names)}). \`sandmux mcp import\` brings them along.`];
}

function listed(file: string, settings: Change[]): string[] {
  const names = settings
    .filter((setting) => !isEmpty(setting.value) && serversIn(setting).length === 0)
    .map(({ path, value }) => path.join('.') + members(path, value));
  return names.length > 0 ? [`${names.join(', ')} from ${file}`] : [];
}

/** Only names are shown, since a value may be a secret. */
function members(path: string[], value: unknown): string {
  const names = isTree(value) && /mcp|hooks|plugins|env/i.test(path.at(-1) ?? '') ? Object.keys(value) : [];
  return names.length > 0 ? ` (${some(names)})` : '';
}

function some(names: string[]): string {
  return names.slice(0, MAX_NAMES).join(', ') + (names.length > MAX_NAMES ? ', …' : '');
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

function hasContent(path: string): boolean {
  return existsSync(path) && (statSync(path).isFile() || readdirSync(path).length > 0);
}
