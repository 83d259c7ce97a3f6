import { TOKEN_KINDS, type Tokens } from './tokens.ts';

/** A sum of requests. */
export interface Spent extends Tokens {
  /** The cost of those whose price is known. */
  costUsd: number;
  /** Set where some had no known price. */
  unpriced?: boolean;
  /** Set where a subscription paid for some, so that the cost is only what they would have cost with an API key. */
  equivalent?: boolean;
  /** Set where some use could not be counted. */
  incomplete?: boolean;
}

/** The form in `list --json` and `usage --json`. Its names are fixed. */
export interface UsageJson extends Tokens {
  costUsd: number | null;
  equivalent: boolean;
  incomplete: boolean;
}

export const NOTHING_SPENT: Spent = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: 0,
};

export function sumOf(parts: Partial<Spent>[]): Spent {
  const sum = { ...NOTHING_SPENT };
  for (const part of parts) {
    for (const name of [...TOKEN_KINDS, 'costUsd'] as const) sum[name] += part[name] ?? 0;
    for (const mark of ['unpriced', 'equivalent', 'incomplete'] as const) if (part[mark]) sum[mark] = true;
  }
  return sum;
}

export function usageJson(spent: Spent): UsageJson {
  const {
    inputTokens,
    outputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    equivalent = false,
    incomplete = false,
  } = spent;
  const costUsd = isCostKnown(spent) ? Number(spent.costUsd.toFixed(8)) : null;
  return { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costUsd, equivalent, incomplete };
}

/** Whether there was use, of which nothing could be counted. */
export function isUnknown(spent: Spent): boolean {
  return spent.incomplete === true && TOKEN_KINDS.every((kind) => spent[kind] === 0);
}

function isCostKnown(spent: Spent): boolean {
  return !spent.unpriced && !isUnknown(spent);
}

/** Such as `950`, `12.3k` or `4.56M`. */
export function shortCount(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const [size, unit] =
    rounded >= 1e9 ? [1e9, 'B'] : rounded >= 1e6 ? [1e6, 'M'] : rounded >= 1e3 ? [1e3, 'k'] : [1, ''];
  return `${Number((rounded / size).toPrecision(3))}${unit}`;
}

/** In cents, unless that would show some cost as none. */
export function dollars(amount: number): string {
  const figure = amount < 0.01 ? Number(amount.toPrecision(2)).toFixed(8) : amount.toFixed(2);
  return `$${figure.replace(/(\.\d\d\d*?)0*$/, '$1')}`;
}

/** `~` marks an equivalent, and `+` a sum that lacks something. */
export function costText(spent: Spent): string {
  if (!isCostKnown(spent) && spent.costUsd === 0) return 'unknown';
  return `${spent.equivalent ? '~' : ''}${dollars(spent.costUsd)}${spent.unpriced || spent.incomplete ? '+' : ''}`;
}
