import { SandmuxError } from '../base/errors.ts';
import { readIfExists, writeAtomic } from '../base/files.ts';

const VERSION = 1;

/** Reads one of sandmux's own JSON files. One that is missing or damaged is `undefined`. */
export function readStored<T>(file: string): T | undefined {
  const stored = parseJson(readIfExists(file)?.toString() ?? '') as (T & { version?: number }) | undefined;
  if (typeof stored?.version === 'number' && stored.version > VERSION) {
    throw new SandmuxError(`${file} was written by a newer sandmux`, 'Upgrade sandmux.');
  }
  return stored?.version === VERSION ? stored : undefined;
}

export function writeStored(file: string, value: object, { durable = false } = {}): void {
  writeAtomic(file, `${JSON.stringify({ version: VERSION, ...value })}\n`, { durable });
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
