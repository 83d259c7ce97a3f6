import { ADDING_KEYS, type Entry, entryOf } from '../agents/entry.ts';
import { SHIPPED_FILE, shippedEntry } from '../agents/shipped.ts';
import { UsageError } from '../base/errors.ts';
import type { Address } from './address.ts';
import { agentNames, entryIn } from './agents.ts';
import type { Config } from './config.ts';
import { plainValue } from './format-value.ts';
import { findName } from './key-names.ts';
import { profileId } from './layer.ts';
import { findProfile } from './profiles.ts';
import { defaultOf, IDENTITY_KEYS } from './schema.ts';
import { describeSecrets, type WrittenSecrets } from './secrets.ts';
import { type Sheet, stackOf, trace, traceSecret } from './stack.ts';
import { suggest } from './suggest.ts';
import type { ValueType } from './value-types.ts';

/** The value that applies at an address, as a file would write it, and the tables that it comes from. */
export function valueAt(config: Config, { path, name, key, secret }: Address): { value: unknown; from: Sheet[] } {
  const sheets = sheetsAt(config, path, secret ? 'secrets' : name);
  if (path[0] === 'agents') {
    const agent = knownAgent(config, path[1] ?? '');
    const from = sheets.filter(({ values }) => values[name] !== undefined);
    const value = entryOf(agent, config.agents[agent])[name as keyof Entry] ?? defaultOf(key);
    return { value, from: ADDING_KEYS.includes(name) ? from : from.slice(-1) };
  }
  const { value, from } = secret ? traceSecret(sheets, secret.name, secret.field) : trace(sheets, name, key);
  return { value: plainValue(value), from };
}

/** What the user's own file says at exactly this address. `false` is kept, and `undefined` means nothing. */
export function ownValue(config: Config, { path, name }: Address): unknown {
  const profile = path[0] === 'profiles' ? path[1] : undefined;
  const sheet = sheetsAt(config, path, name).find((one) => one.origin === 'user' && one.profile === profile);
  return plainValue(sheet?.values[name]);
}

/** What would apply if the user's own file said nothing at this address. */
export function inheritedValue(config: Config, { path, name, key }: Address): unknown {
  const profile = path[0] === 'profiles' ? path[1] : undefined;
  const others = sheetsAt(config, path, name).filter((one) => one.origin !== 'user' || one.profile !== profile);
  return plainValue(trace(others, name, key).value);
}

/** A value for people: an amount with its unit, a list with commas, and `none` for nothing. */
export function withUnit({ form, format }: ValueType, value: unknown): string {
  if (form === 'secrets') return describeSecrets((value ?? {}) as WrittenSecrets) || 'none';
  if (form === 'table') return Object.keys(value ?? {}).join(', ') || 'none';
  if (format && typeof value === 'number') return format(value);
  return [value ?? []].flat().join(', ') || 'none';
}

/** Such as `user [sandbox]` or `built-in coding`. */
export function describeSources(from: Sheet[]): string {
  return from.map(({ origin, profile }) => `${origin} ${profile ?? '[sandbox]'}`).join(' + ') || 'default';
}

/** A role stands for its profile in a key too. A table under the role's name would be a new profile that hides it. */
export function withOwnName(config: Config, address: Address): Address {
  const [table, given = ''] = address.path;
  const definition = table === 'profiles' ? config.profiles.get(profileId(given)) : undefined;
  return definition ? { ...address, path: address.path.with(1, definition.name) } : address;
}

function sheetsAt(config: Config, [table, owner = '']: string[], name: string): Sheet[] {
  if (table === 'sandbox') return stackOf(config);
  if (table === 'profiles') {
    const definition = findProfile(config, owner);
    const stack = stackOf(config, definition);
    return name in IDENTITY_KEYS ? stack.filter(({ profile }) => profile === definition.name) : stack;
  }
  if (table === 'mcp') {
    const last = config.layers.filter(({ mcp }) => mcp.has(owner)).slice(-1);
    return last.map(({ origin, file, mcp }) => ({ origin, file, values: mcp.get(owner) ?? {} }));
  }
  if (table === 'sites')
    return config.layers.map(({ origin, file, sites }) => ({ origin, file, values: sites?.get(owner) ?? {} }));
  if (table === 'agents') return agentSheets(config, knownAgent(config, owner));
  return config.layers.map(({ origin, file, top }) => ({ origin, file, values: top }));
}

/** Lowest first. The tables of an agent that it extends have that one's name as their `profile`. */
function agentSheets(config: Config, agent: string, profile?: string): Sheet[] {
  const parent = findName(agentNames(config), config.agents[agent]?.extends ?? '');
  return [
    ...(parent ? agentSheets(config, parent, parent) : []),
    { origin: 'built-in', file: SHIPPED_FILE, profile, values: { ...shippedEntry(agent) } },
    ...config.layers.map((layer) => ({
      origin: layer.origin,
      file: layer.file,
      profile,
      values: { ...entryIn(layer, agent) },
    })),
  ];
}

/** An agent's name in its usual spelling. */
export function knownAgent(config: Config, given: string): string {
  const name = findName(agentNames(config), given);
  if (name) return name;
  throw new UsageError(`there is no agent "${given}"`, suggest(given, agentNames(config), 'agents'));
}
