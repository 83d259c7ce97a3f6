import { AGENT_NAMES } from '../agents/agent.ts';
import { AGENT_NAME, AGENT_NAME_RULE } from './agent-keys.ts';
import { BOUNDS } from './bounds.ts';
import { brief, checkValue } from './check-value.ts';
import { NAME, NAME_RULE } from './entry-types.ts';
import { findName, TABLES, unknownKeyCure } from './key-names.ts';
import { MCP_KEYS, MCP_NAME, MCP_NAME_RULE, type McpSetting } from './mcp.ts';
import {
  AGENT_KEYS,
  type Key,
  type KeyTable,
  PROFILE_KEYS,
  SANDBOX_KEYS,
  SECRET_KEYS,
  TOP_KEYS,
  type Values,
} from './schema.ts';
import { type SecretSetting, VARIABLE_NAME, VARIABLE_RULE, type WrittenSecrets } from './secrets.ts';
import { SITE_KEYS, SITE_NAME, SITE_NAME_RULE, type SiteSetting } from './sites.ts';
import { errorAt, formatPath, isTable, type KeyPath, parseToml, type Source, type Table } from './source.ts';
import { fold } from './suggest.ts';

export type Origin = 'built-in' | 'user' | 'project';

/** What one settings file says, checked and with its keys in snake_case. */
export interface Layer extends Source {
  origin: Origin;
  top: Values<typeof TOP_KEYS>;
  sandbox: Values<typeof SANDBOX_KEYS>;
  /** By `profileId`. */
  profiles: Map<string, { name: string; values: Values<typeof PROFILE_KEYS> }>;
  agents: Map<string, Values<typeof AGENT_KEYS>>;
  mcp: Map<string, McpSetting>;
  sites?: Map<string, SiteSetting>;
}

export function parseLayer(origin: Origin, source: Source): Layer {
  const layer: Layer = {
    ...source,
    origin,
    top: {},
    sandbox: {},
    profiles: new Map(),
    agents: new Map(),
    mcp: new Map(),
  };
  const top: Table = Object.create(null) as Table;
  for (const [written, value] of entriesOf(source, [], source.text ? parseToml(source) : {}, fold)) {
    const table = findName(TABLES, written);
    if (table === 'sandbox') layer.sandbox = readTable(source, [written], value, SANDBOX_KEYS);
    else if (table === 'profiles') layer.profiles = readProfiles(source, [written], value);
    else if (table === 'agents' && !Array.isArray(value)) layer.agents = readAgents(source, [written], value);
    else if (table === 'mcp' && !Array.isArray(value)) layer.mcp = readServers(source, [written], value);
    else if (table === 'sites') layer.sites = readSites(origin, source, [written], value);
    else top[written] = value;
  }
  layer.top = readTable(source, [], top, TOP_KEYS);
  if (origin !== 'project') return layer;
  refuseUsersOwn(source, [], layer.top, TOP_KEYS);
  for (const [name, server] of layer.mcp) refuseUsersOwn(source, ['mcp', name], server, MCP_KEYS);
  return layer;
}

/** A key that only says its default asks for nothing. */
function refuseUsersOwn(source: Source, path: KeyPath, values: Table, keys: KeyTable): void {
  for (const [name, { usersOwn, default: harmless }] of Object.entries<Key>(keys)) {
    if (!usersOwn || !(name in values) || values[name] === harmless) continue;
    const cure = `${usersOwn}, so move it to your own file: \`sandmux config edit\`.`;
    throw errorAt(source, [...path, name], "cannot be set by a project's file", cure);
  }
}

/** Letter case does not tell profiles or roles apart. */
export function profileId(name: string): string {
  return name.normalize().toLowerCase();
}

function readProfiles(source: Source, path: KeyPath, table: unknown): Layer['profiles'] {
  const entries = entriesOf(source, path, table, profileId);
  if (entries.length > BOUNDS.profiles) {
    throw errorAt(source, path, `has ${entries.length} entries`, `A file takes at most ${BOUNDS.profiles} profiles.`);
  }
  return new Map(
    entries.map(([name, value]) => {
      if (!NAME.test(name)) throw errorAt(source, [...path, name], 'is not a usable name', `Use ${NAME_RULE}.`);
      return [profileId(name), { name, values: readTable(source, [...path, name], value, PROFILE_KEYS) }];
    }),
  );
}

function readAgents(source: Source, path: KeyPath, table: unknown): Layer['agents'] {
  const entries = entriesOf(source, path, table, fold);
  if (entries.length > BOUNDS.agents) {
    throw errorAt(source, path, `has ${entries.length} entries`, `A file takes at most ${BOUNDS.agents} agents.`);
  }
  return new Map(
    entries.map(([written, value]) => {
      const at = [...path, written];
      if (!AGENT_NAME.test(written)) throw errorAt(source, at, 'is not a usable name', `Use ${AGENT_NAME_RULE}.`);
      return [findName(AGENT_NAMES, written) ?? written, readTable(source, at, value, AGENT_KEYS)];
    }),
  );
}

function readServers(source: Source, path: KeyPath, table: unknown): Layer['mcp'] {
  return new Map(
    entriesOf(source, path, table, profileId).map(([name, value]) => {
      const at = [...path, name];
      if (!MCP_NAME.test(name)) throw errorAt(source, at, 'is not a usable name', `Use ${MCP_NAME_RULE}.`);
      return [name, readTable(source, at, value, MCP_KEYS)];
    }),
  );
}

function readSites(origin: Origin, source: Source, path: KeyPath, table: unknown): Layer['sites'] {
  if (origin === 'project') {
    const cure = 'A site gets your code and your keys, so move it to your own file: `sandmux config edit`.';
    throw errorAt(source, path, "cannot be set by a project's file", cure);
  }
  return new Map(
    entriesOf(source, path, table, fold).map(([name, value]) => {
      const at = [...path, name];
      if (!SITE_NAME.test(name)) throw errorAt(source, at, 'is not a usable name', `Use ${SITE_NAME_RULE}.`);
      return [name, readTable(source, at, value, SITE_KEYS)];
    }),
  );
}

/** The names are those of variables, so letter case tells them apart. */
function readSecrets(source: Source, path: KeyPath, table: unknown): WrittenSecrets {
  const header = (name: string): string => `[${formatPath([...path, name])}]`;
  if (!isTable(table)) {
    throw errorAt(source, path, `is ${brief(table)}`, `Give each secret a table of its own: ${header('NAME')}.`);
  }
  const read = (name: string, value: unknown): SecretSetting | false => {
    const at = [...path, name];
    if (!VARIABLE_NAME.test(name)) throw errorAt(source, at, 'is not a usable name', VARIABLE_RULE);
    if (value === false) return false;
    if (!isTable(value)) {
      // The value is not shown, since it may be the secret itself.
      const cure = `Write its hosts under ${header(findName(Object.keys(SECRET_KEYS), name) ? 'NAME' : name)}, or false to remove it.`;
      throw errorAt(source, at, 'is not a table', `${cure} The value comes from your environment or .env.`);
    }
    const { hosts, requests } = readTable(source, at, value, SECRET_KEYS);
    if (hosts) return { hosts, ...(requests && { requests }) };
    throw errorAt(source, at, 'has no hosts', 'Give it hosts, such as ["api.github.com"], or remove the whole table.');
  };
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, read(name, value)]));
}

function readTable<Keys extends KeyTable>(source: Source, path: KeyPath, table: unknown, keys: Keys): Values<Keys> {
  const values: Table = {};
  for (const [written, value] of entriesOf(source, path, table, fold)) {
    const name = findName(Object.keys(keys), written);
    const type = name && keys[name]?.type;
    if (!type) throw errorAt(source, [...path, written], 'is not a setting', unknownKeyCure(written, keys));
    if (value === '' && (type.form === 'prose' || type.form === 'word')) continue;
    const checked =
      type.form === 'secrets' ? { value: readSecrets(source, [...path, written], value) } : checkValue(type, value);
    if ('problem' in checked) {
      const entry = checked.index === undefined ? [] : [checked.index];
      throw errorAt(source, [...path, written, ...entry], checked.problem, checked.cure);
    }
    values[name] = checked.value;
  }
  return values as Values<Keys>;
}

/** Refuses what is not a table, and two spellings of one name, of which either might be the one that was meant. */
function entriesOf(source: Source, path: KeyPath, table: unknown, id: (name: string) => string): [string, unknown][] {
  if (!isTable(table)) {
    const header = path.length === 1 && fold(String(path[0])) !== 'sandbox' ? `${path[0]}.NAME` : path.join('.');
    const cure = `It must be a table. Write its settings under a header such as [${header}].`;
    throw errorAt(source, path, `is ${brief(table)}`, cure);
  }
  const seen = new Map<string, string>();
  for (const written of Object.keys(table)) {
    const earlier = seen.get(id(written));
    if (earlier !== undefined) throw errorAt(source, [...path, written], `repeats ${earlier}`, 'Keep one of the two.');
    seen.set(id(written), written);
  }
  return Object.entries(table);
}
