import { tomlString } from '../base/text.ts';
import { formatMount, type MountSetting } from './mount.ts';
import { formatPath, isTable } from './source.ts';

/** A checked value in the form that a file would give it. */
export function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plainValue);
  return isMount(value) ? formatMount(value) : value;
}

/** A value as TOML, on one line. */
export function formatValue(value: unknown): string {
  const plain = plainValue(value);
  if (Array.isArray(plain)) return `[${plain.map(formatValue).join(', ')}]`;
  if (!isTable(plain)) return typeof plain === 'string' ? tomlString(plain) : String(plain);
  const pairs = Object.entries(plain).map(([name, entry]) => `${formatPath([name])} = ${formatValue(entry)}`);
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
}

function isMount(value: unknown): value is MountSetting {
  return isTable(value) && typeof value.source === 'string';
}
