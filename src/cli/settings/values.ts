import { UsageError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { type Address, findAddress, splitKey } from '../../config/address.ts';
import type { Config } from '../../config/config.ts';
import { setSetting, unsetSetting } from '../../config/edit.ts';
import { lookUp } from '../../config/editing/document.ts';
import { openStore, readStore, validate } from '../../config/editing/store.ts';
import { formatValue } from '../../config/format-value.ts';
import { profileId } from '../../config/layer.ts';
import { formatPath, isTable, parseToml } from '../../config/source.ts';
import { fold } from '../../config/suggest.ts';
import { fromBlock, fromWords } from '../../config/typed-value.ts';
import { valueAt, withOwnName } from '../../config/view.ts';
import { note, report } from '../output.ts';
import { readStdinText } from '../stdin.ts';
import type { FileOptions } from './options.ts';
import { targetOf, warnIfUntrusted } from './target.ts';

export function getValue(key: string, options: FileOptions): void {
  const given = findAddress(key);
  const config = configUpTo(options);
  const address = withOwnName(config, given);
  const own = lookUp(parseToml(readStore(openStore(targetOf(options)))), address.path).value;
  const value = own === undefined || own === '' ? valueAt(config, address).value : own;
  if (options.json) return report(options, value ?? null, () => '');
  const entries = isTable(value)
    ? Object.entries(value).map(([name, entry]) => `${name} = ${formatValue(entry)}`)
    : [value ?? []].flat();
  const text = entries.map((entry) => `${String(entry)}\n`);
  // A script gets the very bytes, and a terminal nothing that it would obey.
  process.stdout.write(process.stdout.isTTY ? printable(text.join('')) : text.join(''));
}

export async function setValue(key: string, words: string[], options: FileOptions): Promise<void> {
  if (key.includes('=')) {
    throw new UsageError(`${key} is not a key`, `Put a space in place of the "=": ${key.replace('=', ' ')}`);
  }
  const given = findAddress(key);
  if (words.length === 0) throw new UsageError(`${key} needs a value`, 'Give it after the key, or - to read stdin.');
  const config = validConfig(options);
  const address = { ...given, path: withoutRole(config, given.path) };
  warnIfUntrusted(await setSetting(targetOf(options), address.path, await readValue(address, words)));
  const [table, name = ''] = address.path;
  if (table === 'profiles' && config && !config.profiles.has(profileId(name))) note(`created the profile ${name}`);
}

export async function unsetValue(key: string, options: FileOptions): Promise<void> {
  const parts = splitKey(key);
  warnIfUntrusted(await unsetSetting(targetOf(options), withoutRole(validConfig(options), parts)));
}

/** Puts the profile's own name in place of a role, and says so, since the change reaches its other roles too. */
function withoutRole(config: Config | undefined, path: string[]): string[] {
  const [table = '', given = ''] = path;
  const name = fold(table) === 'profiles' ? config?.profiles.get(profileId(given))?.name : undefined;
  if (name === undefined) return path;
  const own = path.with(1, name);
  if (profileId(name) !== profileId(given)) note(`${given} is a role of ${name}, so this means ${formatPath(own)}`);
  return own;
}

async function readValue({ path, key: { type } }: Address, words: string[]): Promise<unknown> {
  if (words.length > 1 && !type.item) {
    throw new UsageError(`${formatPath(path)} takes one value, and got ${words.length}`, 'Put the value in quotes.');
  }
  if (words.length > 1 || words[0] !== '-') return fromWords(type, words);
  return fromBlock(type, await readStdinText());
}

/** The chosen file on the layers below it. It is only shown or edited, so it needs no trust. */
function configUpTo(options: FileOptions): Config {
  const store = openStore(targetOf(options));
  return validate(store, readStore(store).text);
}

/** A file with a fault can still be edited, since the edit may be what mends it. */
function validConfig(options: FileOptions): Config | undefined {
  try {
    return configUpTo(options);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
