import { UsageError } from '../base/errors.ts';
import { type Address, checkProfileName, type Dotted, findAddress, isSecretsTable, splitKey } from './address.ts';
import { checkValue } from './check-value.ts';
import { editDocument, lookUp } from './editing/document.ts';
import { openStore, rewrite, type Target } from './editing/store.ts';
import { findName, TABLES } from './key-names.ts';
import { formatPath, isTable, parseToml, type Source } from './source.ts';
import { fold } from './suggest.ts';

export type { Target } from './editing/store.ts';

export interface Saved {
  /** False where a project's file holds something else that the user has not accepted. */
  trusted: boolean;
}

/** Saves one value. The rest of the file stays as it is, and nothing is written unless the whole is valid. */
export async function setSetting(target: Target, dotted: Dotted, value: unknown): Promise<Saved> {
  const address = findAddress(dotted);
  return rewrite(openStore(target), (source) => withSetting(source, address, value));
}

/** Adds the entries that the file's own list does not have yet. */
export async function addToList(target: Target, dotted: Dotted, entries: unknown): Promise<Saved> {
  const address = findAddress(dotted);
  return rewrite(openStore(target), (source) => {
    const present: unknown[] = [lookUp(parseToml(source), address.path).value ?? []].flat();
    const added = [entries].flat().filter((entry) => !present.includes(entry));
    return withSetting(source, address, [...present, ...new Set(added)]);
  });
}

/** Removes a key or a whole profile. An unknown key that the file has can be removed too, which mends the file. */
export async function unsetSetting(target: Target, dotted: Dotted): Promise<Saved> {
  const parts = splitKey(dotted);
  return rewrite(openStore(target), (source) => {
    const data = parseToml(source);
    const isProfile = parts.length === 2 && fold(parts[0] ?? '') === 'profiles';
    const isTopTable = parts.length <= 1 && findName(['', ...TABLES], parts[0] ?? '') !== undefined;
    const { value } = lookUp(data, parts);
    // All of `[sandbox]` or of the profiles is too much to lose to a key that was cut short.
    if (value === undefined || (isTopTable && isTable(value))) {
      if (isProfile) throw new UsageError(`${source.file} has no ${formatPath(parts)}`, 'See `sandmux profile list`.');
      findAddress(parts);
    }
    // A secret's table cannot stay behind empty.
    const table = parts.slice(0, -1);
    const isLastKey = isSecretsTable(parts.slice(0, -2)) && Object.keys(lookUp(data, table).value ?? {}).length === 1;
    return editDocument(source, value !== undefined && isLastKey ? table : parts, undefined);
  });
}

/** Gives each profile a table with these values. Other keys of an existing table stay. */
export async function saveProfiles(target: Target, profiles: Map<string, Record<string, unknown>>): Promise<Saved> {
  return rewrite(openStore(target), ({ file, text }) => {
    for (const [name, values] of profiles) {
      text = editDocument({ file, text }, ['profiles', checkProfileName(name)], {});
      for (const [key, value] of Object.entries(values)) {
        text = withSetting({ file, text }, findAddress(['profiles', name, key]), value);
      }
    }
    return text;
  });
}

function withSetting(source: Source, { path, key, secret }: Address, value: unknown): string {
  const checked = checkValue(key.type, value);
  if ('problem' in checked) throw new UsageError(`${formatPath(path)} ${checked.problem}`, checked.cure);
  if (isTable(value)) {
    const withEntry = (text: string, [name, entry]: [string, unknown]): string =>
      editDocument({ ...source, text }, [...path, name], entry);
    return Object.entries(value).reduce(withEntry, editDocument(source, path, undefined));
  }
  if (!secret) return editDocument(source, path, value);
  // A table and `false` are written in different places, so one has to go before the other comes.
  const whole = secret.field ? path.slice(0, -1) : path;
  const changesKind = isTable(lookUp(parseToml(source), whole).value) !== Boolean(secret.field);
  const text = changesKind ? editDocument(source, whole, undefined) : source.text;
  return editDocument({ ...source, text }, path, value);
}
