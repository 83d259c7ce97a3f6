import { tomlString } from '../base/text.ts';
import { formatMount, type MountSetting } from './mount.ts';

/** A checked value in the form that a file would give it. */
export function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plainValue);
  return typeof value === 'object' && value !== null ? formatMount(value as MountSetting) : value;
}

/** A value as TOML, on one line. */
export function formatValue(value: unknown): string {
  const plain = plainValue(value);
  if (Array.isArray(plain)) return `[${plain.map(formatValue).join(', ')}]`;
  return typeof plain === 'string' ? tomlString(plain) : String(plain);
}
