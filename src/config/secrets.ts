import { custom, literal } from 'zod/mini';
import { isHostSet } from '../tools/host-sets.ts';
import { readDomain } from './entry-types.ts';
import { type ValueType, word } from './value-types.ts';

/** `[sandbox.secrets.NAME]`: where the value of the variable NAME may go. */
export interface SecretSetting {
  /** In lower case, and never empty. Only an entry that starts with `http://` allows plain HTTP. */
  hosts: string[];
  /** Each is `METHOD /path`. Absent means any request. */
  requests?: string[];
}

/** What one table says, by the variable's name. `false` removes a secret that lies below. */
export type WrittenSecrets = Record<string, SecretSetting | false>;

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
export const VARIABLE_RULE = 'Name the variable that holds the secret: letters, digits and _, with no digit in front.';

const KEY_BY_KEY = 'Set one key at a time, as in `sandmux config set sandbox.secrets.GH_TOKEN.hosts api.github.com`.';

/** `layer.ts` reads these tables key by key, so the schema only turns away a value for all of them at once. */
export const secretTables: ValueType<WrittenSecrets> = {
  schema: custom<WrittenSecrets>(() => false, KEY_BY_KEY),
  takes: 'a table for each variable, with hosts and optionally requests, or false to remove an inherited one',
  form: 'secrets',
};

/** The one value that can be given for a secret as a whole. */
export const noSecret: ValueType<false> = {
  schema: literal(false),
  takes: 'false, which removes an inherited secret. To lend one, set its key hosts',
  form: 'word',
  clearable: true,
};

export const secretHost = word(
  'a host, "*.host" or an IP address, with no path, an optional ":port", and "http://" in front to allow plain HTTP',
  readSecretHost,
);

export const secretRequest = word(
  'an HTTP method or *, a space and a path such as "/repos/*/pulls/**", with no ?, #, space or dot segment',
  readRequest,
);

/** Lowest first. A later table for a name replaces the earlier one whole. */
export function mergeSecrets(layers: WrittenSecrets[]): Record<string, SecretSetting> {
  const last = new Map(layers.flatMap((layer) => Object.entries(layer)));
  return Object.fromEntries([...last].filter((entry): entry is [string, SecretSetting] => entry[1] !== false));
}

export function describeSecrets(secrets: WrittenSecrets): string {
  return Object.entries(secrets)
    .map(([name, secret]) => (secret ? `${name} to ${describeSecret(secret)}` : `${name} removed`))
    .join('; ');
}

export function describeSecret({ hosts, requests }: SecretSetting, show = (entry: string) => entry): string {
  return `${hosts.map(show).join(', ')} for ${requests?.map(show).join(', ') ?? 'any request'}`;
}

function readSecretHost(text: string): string | undefined {
  const entry = text.trim().toLowerCase();
  const authority = entry.replace(/^https?:\/\//, '');
  // An IPv6 address takes a port only after brackets.
  const [, host = authority, port] = /^(\[.*\]|[^:]*):([1-9]\d{0,4})$/.exec(authority) ?? [];
  if (/\s/.test(entry) || Number(port) > 65_535 || isHostSet(host) || !readDomain(host)) return undefined;
  return entry.replace(/^https:\/\//, '');
}

function readRequest(text: string): string | undefined {
  const [, written, path] = /^([a-zA-Z-]+|\*) +(\/[^\s?#\p{C}]*)$/u.exec(text.trim()) ?? [];
  if (!written || !path || /\/(\.|%2e){1,2}(\/|$)/i.test(path)) return undefined;
  const method = written.toUpperCase();
  // Loaded here, since most launches have no such rule.
  const isKnown = method === '*' || process.getBuiltinModule('node:http').METHODS.includes(method);
  return isKnown ? `${method} ${path}` : undefined;
}
