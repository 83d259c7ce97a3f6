import { UsageError } from '../../base/errors.ts';
import { checkProfileName } from '../address.ts';
import { brief, checkValue } from '../check-value.ts';
import { writeValue } from '../editing/write-value.ts';
import { findName, unknownKeyCure } from '../key-names.ts';
import { type KeyTable, PROFILE_KEYS } from '../schema.ts';
import { formatPath, isTable, type Source, type Table } from '../source.ts';
import { fromWords } from '../typed-value.ts';
import { parseForeign } from './foreign.ts';

/** Each profile's values by its name, as TOML should say them. */
type Imported = Map<string, Table>;

const KEYS: KeyTable = PROFILE_KEYS;

const FORMS =
  'It reads YAML with `profile: NAME` and a `sandbox:` map, and a Claude settings file whose hooks.SubagentStart ' +
  'entries have a `matcher` and a `sandbox` map.';

/** Reads profiles in the forms of other tools. An unknown key is an error, since it may have been a restriction. */
export function importProfiles(source: Source): Imported {
  const profiles: Imported = new Map();
  for (const [name, values] of parseForeign(source)
    .flat()
    .filter(isTable)
    .flatMap((one) => profilesOf(source, one))) {
    if (profiles.has(name)) throw new UsageError(`${source.file} has the profile ${name} twice`, 'Keep one of them.');
    profiles.set(checkProfileName(name), translate(`${source.file}: ${name}`, values));
  }
  if (profiles.size === 0) throw new UsageError(`${source.file} holds no profile`, FORMS);
  return profiles;
}

export function profilesAsToml(profiles: Imported): string {
  const tables = [...profiles].map(([name, values]) => [
    `[${formatPath(['profiles', name])}]`,
    ...Object.entries(values).map(([key, value]) => `${key} = ${writeValue(value)}`),
  ]);
  return tables.map((lines) => lines.join('\n')).join('\n\n');
}

function profilesOf({ file }: Source, document: Table): [string, Table][] {
  const { profile, sandbox, hooks, ...beside } = document;
  const mapOf = (value: unknown): Table => {
    if (isTable(value)) return value;
    throw new UsageError(`${file}: sandbox is ${value === undefined ? 'missing' : brief(value)}`, FORMS);
  };
  if (typeof profile === 'string' || typeof profile === 'number') {
    return [[String(profile), { ...beside, ...mapOf(sandbox) }]];
  }
  const entries = [isTable(hooks) ? hooks.SubagentStart : []].flat().filter(isTable);
  return entries
    .filter((entry) => entry.sandbox !== undefined)
    .map((entry) => {
      const roles = rolesOf(file, entry.matcher);
      return [roles.join('-').slice(0, 64) || 'subagents', { roles, ...mapOf(entry.sandbox) }];
    });
}

function rolesOf(file: string, matcher: unknown = ''): string[] {
  const names = String(matcher).replace(/^\^?\(?(\?:)?|\)?\$?$/g, '');
  if (/^(\.?\*)?$/.test(names)) return [];
  if (/^[\w\s|-]+$/.test(names)) return names.split('|').map((role) => role.trim());
  throw new UsageError(`${file}: the matcher ${brief(matcher)} is a pattern`, 'List the roles, as in "back|front".');
}

function translate(where: string, foreign: Table): Table {
  const values: Table = {};
  for (const [written, given] of Object.entries(foreign)) {
    const name = findName(Object.keys(KEYS), written);
    const type = name && KEYS[name]?.type;
    if (!type) throw new UsageError(`${where}.${written} is not a setting`, unknownKeyCure(written, KEYS));
    if (name in values) throw new UsageError(`${where}.${written} repeats ${name}`, 'Keep one of the two.');
    if (given === null) continue;
    // Claude writes a list of tools as `Write, Edit`.
    const value = typeof given === 'string' ? fromWords(type, type.item ? given.split(/,\s*/) : [given]) : given;
    const checked = checkValue(type, value);
    if ('problem' in checked) throw new UsageError(`${where}.${written} ${checked.problem}`, checked.cure);
    values[name] = value;
  }
  return values;
}
