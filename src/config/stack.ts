import type { Definition } from './catalogue.ts';
import type { Config } from './config.ts';
import { type Origin, profileId } from './layer.ts';
import { defaultOf, type Key } from './schema.ts';
import { mergeSecrets, type WrittenSecrets } from './secrets.ts';

/** One table of one file, as a sheet in the stack that makes up a profile. */
export interface Sheet {
  origin: Origin;
  file: string;
  /** Absent for `[sandbox]`. */
  profile?: string;
  values: Readonly<Record<string, unknown>>;
}

/** A key's value, and the sheets that it came from: none for a default, and for a list all that add to it. */
interface Traced {
  value: unknown;
  from: Sheet[];
}

/** Lowest first: each file's `[sandbox]`, then each file's table for the profile's furthest ancestor, and so on up. */
export function stackOf({ layers }: Config, definition?: Definition): Sheet[] {
  const chain: string[] = [];
  for (let link = definition; link; link = link.parent) chain.unshift(link.name);
  return [
    ...layers.map(({ origin, file, sandbox }) => ({ origin, file, values: sandbox })),
    ...chain.flatMap((profile) =>
      layers.map(({ origin, file, profiles }) => {
        return { origin, file, profile, values: profiles.get(profileId(profile))?.values ?? {} };
      }),
    ),
  ];
}

export function trace(stack: Sheet[], name: string, key: Key): Traced {
  const from = stack.filter(({ values }) => values[name] !== undefined);
  const top = from.at(-1);
  if (!top) return { value: defaultOf(key), from };
  if (key.type.form === 'list') return { value: distinct(from.flatMap(({ values }) => values[name])), from };
  if (key.type.form === 'secrets') return { value: mergeSecrets(from.map(secretsOf)), from };
  const value = top.values[name];
  return { value: key.type.clearable && value === false ? undefined : value, from: [top] };
}

/** One secret's table, or one key of it. Nothing adds up: the last sheet that names the secret says all. */
export function traceSecret(stack: Sheet[], secret: string, field?: string): Traced {
  const top = stack.findLast((sheet) => Object.hasOwn(secretsOf(sheet), secret));
  const table = (top && secretsOf(top)[secret]) || undefined;
  return { value: field === undefined ? table : table?.[field as keyof typeof table], from: top ? [top] : [] };
}

function secretsOf({ values }: Sheet): WrittenSecrets {
  return (values.secrets ?? {}) as WrittenSecrets;
}

/** Of equal entries the last stays, since among variables and mounts a later one overrules an earlier one. */
function distinct(entries: unknown[]): unknown[] {
  return [...new Map(entries.toReversed().map((entry) => [JSON.stringify(entry), entry])).values()].reverse();
}
