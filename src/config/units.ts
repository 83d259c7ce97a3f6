import { UsageError } from '../base/errors.ts';

export const SIZE_FORMS = 'megabytes, or text such as "512MB" or "2GB"';
export const DURATION_FORMS = 'seconds, or text such as "90m" or "1h30m"';

const SIZE = /^(\d+(?:\.\d+)?|\.\d+) *(?:([kmgt])(?:i?b)?)?$/;
const MEGABYTES: Record<string, number> = { k: 1 / 1024, m: 1, g: 1024, t: 1024 ** 2 };

const DURATION_PART = /(\d+(?:\.\d+)?|\.\d+) *([a-z]+) */gy;
const SECONDS: [unit: RegExp, seconds: number][] = [
  [/^ms$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
];

/** A size in megabytes. `what` names the flag or key in the error. */
export function parseSize(value: string | number, what = 'the size'): number {
  return readSize(value) ?? refuse(what, value, SIZE_FORMS);
}

/** A time in seconds. `what` names the flag or key in the error. */
export function parseDuration(value: string | number, what = 'the time'): number {
  return readDuration(value) ?? refuse(what, value, DURATION_FORMS);
}

export function readSize(value: string | number): number | undefined {
  if (typeof value === 'number') return aboveZero(value);
  const [, amount, unit = 'm'] = SIZE.exec(value.trim().toLowerCase()) ?? [];
  return aboveZero(Number(amount) * (MEGABYTES[unit] ?? NaN));
}

export function readDuration(value: string | number): number | undefined {
  if (typeof value === 'number') return aboveZero(value);
  const text = value.trim().toLowerCase();
  if (/^[\d.]+$/.test(text)) return aboveZero(Number(text));
  let seconds = 0;
  let read = 0;
  for (const [part, amount, unit = ''] of text.matchAll(DURATION_PART)) {
    seconds += Number(amount) * (SECONDS.find(([pattern]) => pattern.test(unit))?.[1] ?? NaN);
    read += part.length;
  }
  return read === text.length ? aboveZero(seconds) : undefined;
}

/** Exact, in a form that `readSize` takes. */
export function formatSize(megabytes: number): string {
  return megabytes % 1024 === 0 ? `${megabytes / 1024}GB` : `${megabytes}MB`;
}

/** Exact, in a form that `readDuration` takes. */
export function formatDuration(seconds: number): string {
  if (seconds % 3600 === 0) return `${seconds / 3600}h`;
  return seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

function aboveZero(amount: number): number | undefined {
  return amount > 0 && amount <= 2 ** 32 ? amount : undefined;
}

function refuse(what: string, value: string | number, forms: string): never {
  throw new UsageError(`${what} is ${JSON.stringify(value)}`, `Give an amount above zero: ${forms}.`);
}
