import { AGENT_NAMES } from '../agents/agent.ts';
import { UsageError } from '../base/errors.ts';
import { AGENT_NAME, AGENT_NAME_RULE } from './agent-keys.ts';
import { NAME, NAME_RULE } from './entry-types.ts';
import { findName, TABLES } from './key-names.ts';
import { MCP_KEYS, MCP_NAME, MCP_NAME_RULE } from './mcp.ts';
import {
  AGENT_KEYS,
  IDENTITY_KEYS,
  type Key,
  type KeyTable,
  PROFILE_KEYS,
  SANDBOX_KEYS,
  SECRET_KEYS,
  TOP_KEYS,
} from './schema.ts';
import { noSecret, VARIABLE_NAME, VARIABLE_RULE } from './secrets.ts';
import { SITE_KEYS, SITE_NAME, SITE_NAME_RULE } from './sites.ts';
import { formatPath } from './source.ts';
import { fold, suggest } from './suggest.ts';

/** A dotted key such as `profiles.work.network`, or its parts. */
export type Dotted = string | readonly string[];

/** A setting's place in a file, in its usual spelling. */
export interface Address {
  path: string[];
  name: string;
  key: Key;
  /** At or below `secrets.NAME`: that name, and the key of its table if one is meant. */
  secret?: { name: string; field?: string };
}

const PLACES: [KeyTable, (name: string) => string][] = [
  [SANDBOX_KEYS, (name) => `sandbox.${name} or profiles.NAME.${name}`],
  [IDENTITY_KEYS, (name) => `profiles.NAME.${name}`],
  [SECRET_KEYS, (name) => `sandbox.secrets.NAME.${name}`],
  [AGENT_KEYS, (name) => `agents.NAME.${name}`],
  [MCP_KEYS, (name) => `mcp.NAME.${name}`],
  [SITE_KEYS, (name) => `sites.NAME.${name}`],
  [TOP_KEYS, (name) => name],
];

const WHOLE_SECRET: Key = { type: noSecret, help: SANDBOX_KEYS.secrets.help };

export function findAddress(dotted: Dotted): Address {
  const parts = splitKey(dotted);
  const [first = '', second = ''] = parts;
  const table = findName(TABLES, first);
  const refuse = (cure: string): never => {
    throw new UsageError(`${formatPath(parts)} is not a setting`, cure);
  };
  const within = (prefix: string[], keys: KeyTable): Address => {
    const written = parts.at(-1) ?? '';
    const name = findName(Object.keys(keys), written);
    const key = name && keys[name];
    if (name && key && parts.length === prefix.length + 1) return { path: [...prefix, name], name, key };
    const isTable = parts.length === prefix.length;
    const example = formatPath([...prefix, Object.keys(keys)[0] ?? '']);
    return refuse(placeOf(written) ?? (isTable ? `Name a key in it, such as ${example}.` : nearKey(written, keys)));
  };

  const inSandbox = (prefix: string[], keys: KeyTable): Address => {
    const name = parts[prefix.length + 1];
    if (name === undefined || !isSecretsTable(parts.slice(0, prefix.length + 1))) return within(prefix, keys);
    if (!VARIABLE_NAME.test(name)) return refuse(VARIABLE_RULE);
    const path = [...prefix, 'secrets', name];
    if (parts.length === path.length) return { path, name, key: WHOLE_SECRET, secret: { name } };
    const address = within(path, SECRET_KEYS);
    return { ...address, secret: { name, field: address.name } };
  };

  if (table === 'sandbox') return inSandbox([table], SANDBOX_KEYS);
  if (table && parts.length === 1) return refuse(`Write ${table}.NAME.KEY.`);
  if (table === 'profiles') return inSandbox([table, checkProfileName(second)], PROFILE_KEYS);
  if (table === 'mcp')
    return MCP_NAME.test(second) ? within([table, second], MCP_KEYS) : refuse(`Use ${MCP_NAME_RULE}.`);
  if (table === 'sites')
    return SITE_NAME.test(second) ? within([table, second], SITE_KEYS) : refuse(`Use ${SITE_NAME_RULE}.`);
  if (table === 'agents') {
    if (!AGENT_NAME.test(second)) return refuse(`Use ${AGENT_NAME_RULE}.`);
    return within([table, findName(AGENT_NAMES, second) ?? second], AGENT_KEYS);
  }
  return parts.length > 1 ? refuse(suggest(first, TABLES, 'tables')) : within([], TOP_KEYS);
}

/**
 * The settings outside profiles or, given a profile, those of that profile. The instruction comes first. Of an agent's
 * many keys, only the two usual ones are listed.
 */
export function listAddresses(profile?: string): Address[] {
  if (profile !== undefined) return under(['profiles', profile], PROFILE_KEYS);
  return [
    ...under(['sandbox'], SANDBOX_KEYS),
    ...under([], TOP_KEYS),
    ...AGENT_NAMES.flatMap((agent) => under(['agents', agent], { command: AGENT_KEYS.command, args: AGENT_KEYS.args })),
  ];
}

export function agentAddresses(agent: string): Address[] {
  return under(['agents', agent], AGENT_KEYS);
}

function under(prefix: string[], keys: KeyTable): Address[] {
  return Object.entries(keys).map(([name, key]) => ({ path: [...prefix, name], name, key }));
}

/** A profile's name may hold dots, with or without quotes around it. */
export function splitKey(dotted: Dotted): string[] {
  if (typeof dotted !== 'string') return [...dotted];
  const parts = (dotted.match(/"[^"]*"|[^.]+/g) ?? []).map((part) => part.replace(/^"(.*)"$/, '$1'));
  if (parts.length <= 3 || findName(TABLES, parts[0] ?? '') !== 'profiles') return parts;
  // A key's own name at the end keeps `profiles.my.secrets.network` a setting of the profile `my.secrets`.
  const canBeSecret = !Object.hasOwn(PROFILE_KEYS, parts.at(-1) ?? '');
  const secrets = [-3, -2].find(
    (at) => canBeSecret && parts.length + at >= 2 && fold(parts.at(at) ?? '') === 'secrets',
  );
  const keyStart = secrets ?? -1;
  return [...parts.slice(0, 1), parts.slice(1, keyStart).join('.'), ...parts.slice(keyStart)];
}

/** Whether a path, however it is spelled, is the `secrets` of `[sandbox]` or of a profile. */
export function isSecretsTable(path: readonly string[]): boolean {
  const owner = path.length === 2 ? 'sandbox' : path.length === 3 && 'profiles';
  return fold(path[0] ?? '') === owner && fold(path.at(-1) ?? '') === 'secrets';
}

export function checkProfileName(name: string): string {
  if (NAME.test(name)) return name;
  throw new UsageError(`${JSON.stringify(name)} is not a usable name for a profile`, `Use ${NAME_RULE}.`);
}

function placeOf(written: string): string | undefined {
  for (const [keys, place] of PLACES) {
    const name = findName(Object.keys(keys), written);
    if (name) return `Write ${place(name)}.`;
  }
  return undefined;
}

function nearKey(written: string, keys: KeyTable): string {
  const others = keys === TOP_KEYS ? Object.keys(SANDBOX_KEYS).map((name) => `sandbox.${name}`) : [];
  return suggest(written, [...Object.keys(keys), ...others], 'keys');
}
