import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../entry.ts';
import { KEYS_BESIDE, type Models, type Provider } from '../models.ts';
import type { Quirks } from '../quirks.ts';
import { wildcard } from '../templates.ts';

/** Whether the entry has other keys or another address than the built-in agent that it lies on. */
export function hasOwnProvider(entry: Entry, shipped: Entry): boolean {
  const keys = ['key_variables', 'pass_key_as', 'base_url', 'base_url_variable'] as const;
  return keys.some((key) => !isDeepStrictEqual(entry[key], shipped[key]));
}

/** A built-in agent's sign-in is of no use where it has been given other keys. */
export function takesSignIn(entry: Entry, shipped: Entry): boolean {
  return !shipped.command || isDeepStrictEqual(entry.key_variables, shipped.key_variables);
}

export function modelsOf(entry: Entry, shipped: Entry, { models }: Quirks): Models {
  const passed = wildcard(...(entry.passed_variables ?? []));
  const variables = { test: (name: string) => passed.test(name) || (models?.variables.test(name) ?? false) };
  const hosts = isDeepStrictEqual(entry.model_hosts, shipped.model_hosts) && models ? undefined : entry.model_hosts;
  if (models && !hasOwnProvider(entry, shipped)) {
    return { ...models, variables, providers: (choice) => models.providers(choice).map((one) => ({ hosts, ...one })) };
  }
  const { key_variables: keyVariables = [], base_url: url, base_url_variable: urlVariable } = entry;
  const hasOwnKeys = !shipped.command || !isDeepStrictEqual(keyVariables, shipped.key_variables);
  const provider: Provider = {
    keyVariables,
    keyAs: entry.pass_key_as ?? expectedKeyVariable(entry, shipped),
    hosts,
    // As a variable, the address can still be changed with `-e`.
    ...(urlVariable ? { urlVariable } : { url }),
    hasOwnKey: hasOwnKeys && url !== undefined,
    usesSignIn: takesSignIn(entry, shipped),
  };
  return { ...models, variables, providers: () => [provider] };
}

/** A built-in agent reads only its own variables, so a key from another one is handed over in one of those. */
function expectedKeyVariable({ key_variables: given = [], base_url: url }: Entry, shipped: Entry): string | undefined {
  const known = shipped.key_variables ?? [];
  if (given.every((name) => known.includes(name))) return undefined;
  const forGateways = url ? (KEYS_BESIDE[shipped.base_url_variable ?? ''] ?? []) : [];
  return [...forGateways, ...known.filter((name) => name.endsWith('_KEY')), ...known].find((name) =>
    known.includes(name),
  );
}
