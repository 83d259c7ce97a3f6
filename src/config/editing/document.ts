import { isDeepStrictEqual } from 'node:util';
import { SandmuxError } from '../../base/errors.ts';
import { isSecretsTable } from '../address.ts';
import { profileId } from '../layer.ts';
import { formatPath, isTable, parseToml, type Source, type Table } from '../source.ts';
import { fold } from '../suggest.ts';
import { assign, withoutValue, withValue } from './splice.ts';

/** Finds a key however the file spells it. Where the file does not have it, the rest of `path` stays as given. */
export function lookUp(data: Table, wanted: readonly string[]): { path: string[]; value: unknown } {
  const path: string[] = [];
  let value: unknown = data;
  for (const name of wanted) {
    const id = path.length === 1 && fold(path[0] ?? '') === 'profiles' ? profileId : fold;
    const names = isTable(value) ? Object.keys(value) : [];
    // A variable has one spelling.
    const respelled = isSecretsTable(path) ? undefined : names.find((other) => id(other) === id(name));
    const written = names.includes(name) ? name : respelled;
    path.push(written ?? name);
    value = written === undefined ? undefined : (value as Table)[written];
  }
  return { path, value };
}

/** The text with one value set, or removed when `undefined`. The result is read back, so that a slip loses nothing. */
export function editDocument(source: Source, wanted: readonly string[], value: unknown): string {
  const expected = parseToml(source);
  const { path, value: before } = lookUp(expected, wanted);
  if (isDeepStrictEqual(before, value) || (isTable(value) && isTable(before))) return source.text;
  assign(expected, path, value);
  try {
    const text = value === undefined ? withoutValue(source.text, path) : withValue(source.text, path, value);
    if (isDeepStrictEqual(leaves(parseToml({ ...source, text })), leaves(expected))) return text;
  } catch {
    // Reported below, like a result that reads back wrong.
  }
  throw new SandmuxError(
    `${source.file}: ${formatPath(path)} cannot be changed in the way that this file is laid out`,
    'Nothing was saved. Change it by hand with `sandmux config edit`.',
  );
}

/** Every value by its path. A table that only a dotted key made goes with its last key, so tables do not count. */
function leaves(table: Table, path: string[] = [], found = new Map<string, unknown>()): Map<string, unknown> {
  for (const [name, value] of Object.entries(table)) {
    if (isTable(value)) leaves(value, [...path, name], found);
    else found.set(formatPath([...path, name]), value);
  }
  return found;
}
