import { ADDING_KEYS, type Entry, entryOf } from '../agents/entry.ts';
import { agentNames } from './agents.ts';
import type { Config } from './config.ts';
import { formatValue } from './format-value.ts';
import { findName } from './key-names.ts';
import { type Layer, profileId } from './layer.ts';
import { MCP_KEYS, variablesIn } from './mcp.ts';
import { type KeyTable, PROFILE_KEYS, SANDBOX_KEYS, TOP_KEYS } from './schema.ts';
import { describeSecret, type SecretSetting, type WrittenSecrets } from './secrets.ts';
import { formatPath } from './source.ts';
import { type Sheet, stackOf, trace, traceSecret } from './stack.ts';

/**
 * One line for each thing that a project's file says, beside what holds without it. Nothing is shortened and every
 * line break is escaped, so that a file can hide no part of itself from the person who is asked to trust it.
 */
export function describeChanges(without: Config, project: Layer): string[] {
  const sheets = (pick: (layer: Layer) => Sheet['values'] | undefined): Sheet[] =>
    without.layers.map((layer) => ({ ...layer, values: pick(layer) ?? {} }));
  const tops = sheets((layer) => layer.top);
  const changes = [
    ...describeTable([], project.top, TOP_KEYS, tops),
    ...describeTable(['sandbox'], project.sandbox, SANDBOX_KEYS, stackOf(without)),
  ];
  for (const { name, values } of project.profiles.values()) {
    const known = without.profiles.get(profileId(name));
    const isNew = !known || profileId(known.name) !== profileId(name);
    const path = ['profiles', name];
    if (isNew) changes.push(`${formatPath(path)} is a new profile${known ? ` (was a role of ${known.name})` : ''}`);
    changes.push(...describeTable(path, values, PROFILE_KEYS, stackOf(without, isNew ? undefined : known)));
  }
  for (const [name, values] of project.agents) {
    const known = findName(agentNames(without), name);
    if (!known) changes.push(`${formatPath(['agents', name])} is a new agent`);
    changes.push(...describeAgent(name, values, known ? entryOf(known, without.agents[known]) : {}));
  }
  for (const [name, values] of project.mcp) {
    if (without.mcp.has(name)) changes.push(`${formatPath(['mcp', name])} replaces your own server of that name`);
    changes.push(...describeTable(['mcp', name], values, MCP_KEYS, []));
    const sent = new Set([values.url ?? '', ...(values.headers ?? [])].flatMap(variablesIn));
    if (values.url && sent.size > 0) {
      changes.push(`${formatPath(['mcp', name])} sends your ${[...sent].join(', ')} to ${formatValue(values.url)}`);
    }
  }
  return changes;
}

function describeTable(path: string[], values: Sheet['values'], keys: KeyTable, below: Sheet[]): string[] {
  return Object.entries(keys).flatMap(([name, key]) => {
    const value = values[name];
    if (value === undefined) return [];
    if (key.type.form === 'secrets') return describeLending([...path, name], value as WrittenSecrets, below);
    const dotted = formatPath([...path, name]);
    if (Array.isArray(value)) return value.length > 0 ? [`${dotted} adds ${value.map(formatValue).join(', ')}`] : [];
    const before = trace(below, name, key).value;
    const was = before === undefined || before === value ? '' : ` (was ${formatValue(before)})`;
    const danger = name === 'runtime' && value === 'host' ? ': NO SANDBOX AT ALL' : '';
    return [`${dotted} = ${formatValue(value)}${was}${danger}`];
  });
}

function describeAgent(name: string, values: Entry, below: Entry): string[] {
  return (Object.keys(values) as (keyof Entry)[]).flatMap((key) => {
    const [dotted, value, before] = [formatPath(['agents', name, key]), values[key], below[key]];
    if (ADDING_KEYS.includes(key)) {
      const added = [value].flat().map(formatValue).join(', ');
      return added ? [`${dotted} adds ${added}`] : [];
    }
    const isChanged = before !== undefined && formatValue(before) !== formatValue(value);
    return [`${dotted} = ${formatValue(value)}${isChanged ? ` (was ${formatValue(before)})` : ''}`];
  });
}

function describeLending(path: string[], secrets: WrittenSecrets, below: Sheet[]): string[] {
  return Object.entries(secrets).map(([name, secret]) => {
    const before = traceSecret(below, name).value as SecretSetting | undefined;
    const now = secret ? `sends your ${name} to ${describeSecret(secret, formatValue)}` : '= false';
    const was = before ? ` (was sent to ${describeSecret(before, formatValue)})` : '';
    return `${formatPath([...path, name])} ${now}${was}`;
  });
}
