import { relative } from 'node:path';
import { parse } from 'toml';
import { contains } from '../../base/paths.ts';
import type { Entry } from '../entry.ts';
import { type AgentHome, isTree, type SetUp, type Situation, type Tree } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { fillEnv, fillText, type Placeholders } from '../templates.ts';
import { merged } from '../tree.ts';

export function homeOf(entry: Entry, { home }: Quirks): AgentHome {
  const { state_dir: stateDir, history_dir: historyDir = '' } = entry;
  const conversations = isInStateDir(entry, historyDir)
    ? [`${relative(stateDir ?? '', historyDir).split('/')[0]}/`]
    : [];
  const settings = Object.keys(entry.files ?? {}).filter((path) => isSettingsFile(entry, path));
  return {
    stateDir,
    history: [...new Set([...(entry.history_paths ?? []), ...conversations])],
    volatile: entry.volatile_paths ?? [],
    promptFile: entry.prompt_file,
    user: { movedBy: {}, copies: [], keys: {} },
    ...home,
    settings: { ...Object.fromEntries(settings.map((path) => [path, []])), ...home?.settings },
  };
}

/** The entry's `env` and `files`, on top of what a built-in agent's quirks set up. */
export function setUpOf(entry: Entry, quirks: Quirks, situation: Situation): SetUp {
  const { env, settings = {}, files } = quirks.setUp?.(situation) ?? {};
  const values = placesOf(entry, { ...situation, dir: situation.trustedDirs[0] ?? situation.home, env: situation.own });
  const setUp = { env: { ...env, ...fillEnv(entry.env, values) }, settings: { ...settings }, files: { ...files } };
  for (const [path, text] of Object.entries(entry.files ?? {})) {
    if (!isSettingsFile(entry, path)) setUp.files[path] = fillText(text, values);
    else setUp.settings[path] = merged(settings[path] ?? {}, fillTree(parseFile(path, text), values) as Tree);
  }
  return setUp;
}

/** The placeholders of `args`, `env` and `files`. */
export function placesOf(entry: Entry, place: { home: string; dir: string; env: Placeholders }): Placeholders {
  return { home: place.home, dir: place.dir, base_url: place.env[entry.base_url_variable ?? ''] ?? entry.base_url };
}

export function isInStateDir({ state_dir: stateDir }: Entry, path: string): boolean {
  return stateDir !== undefined && path !== stateDir && contains(`/${stateDir}`, `/${path}`);
}

/** Such a file is laid over the one that the home has, key by key. */
export function isSettingsFile(entry: Entry, path: string): boolean {
  return /\.(json|toml)$/.test(path) && isInStateDir(entry, path);
}

/** Throws where the text is no table. */
export function parseFile(path: string, text: string): Tree {
  const tree: unknown = path.endsWith('.json') ? JSON.parse(text) : parse(text);
  if (isTree(tree)) return tree;
  throw new Error('it must hold an object');
}

/** After parsing, so that a quote in a path cannot break the file. */
function fillTree(value: unknown, values: Placeholders): unknown {
  if (typeof value === 'string') return fillText(value, values);
  if (Array.isArray(value)) return value.map((item) => fillTree(item, values));
  if (!isTree(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [fillText(key, values), fillTree(item, values)]),
  );
}
