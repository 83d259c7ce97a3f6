import type { ModelPrice } from '@pydantic/genai-prices';
import { distFile } from '../base/paths.ts';
import { call } from '../base/spawn.ts';
import { parseJson } from '../base/stored.ts';
import type { PriceQuery } from './price-list.ts';
import type { RequestUsage } from './tokens.ts';

/** Prices change with the date or the time of day, always on the hour or the half hour. */
const PERIOD_MS = 30 * 60_000;
/** A transcript can name any number of models, and must not start processes on the host at will. */
const MAX_LOOKUPS = 32;

/** Looks prices up in a short-lived process, and remembers them for as long as they hold. */
export class Prices {
  private readonly known = new Map<string, Promise<ModelPrice | undefined>>();
  private period = 0;

  /** `undefined` where the price is unknown. */
  find(query: PriceQuery): Promise<ModelPrice | undefined> {
    const period = Math.floor(Date.now() / PERIOD_MS);
    if (period !== this.period) this.known.clear();
    this.period = period;
    const key = JSON.stringify(query);
    if (!this.known.has(key) && this.known.size < MAX_LOOKUPS) this.known.set(key, this.lookUp(key));
    return this.known.get(key) ?? Promise.resolve(undefined);
  }

  private async lookUp(key: string): Promise<ModelPrice | undefined> {
    const { ok, output } = await call(process.execPath, [distFile('prices.js'), key], {});
    if (!ok) this.known.delete(key);
    return (ok && (parseJson(output) as ModelPrice | null)) || undefined;
  }
}

/** One request's cost in US dollars. The size of its whole prompt picks the tier of every price. */
export function costOf(usage: RequestUsage, prices: ModelPrice): number {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, hourWriteTokens = 0, webSearches = 0 } = usage;
  const prompt = inputTokens + cacheReadTokens + cacheWriteTokens;
  const priceOf = (...names: string[]): number => {
    const price = names.map((name) => prices[name]).find((found) => found !== undefined) ?? 0;
    return typeof price === 'number'
      ? price
      : (price.tiers.findLast(({ start }) => prompt > start)?.price ?? price.base);
  };
  const perMillion =
    inputTokens * priceOf('input_mtok') +
    outputTokens * priceOf('output_mtok') +
    cacheReadTokens * priceOf('cache_read_mtok', 'input_mtok') +
    (cacheWriteTokens - hourWriteTokens) * priceOf('cache_write_mtok', 'input_mtok') +
    hourWriteTokens * priceOf('cache_write_1h_mtok', 'cache_write_mtok', 'input_mtok');
  return perMillion / 1e6 + (priceOf('requests_kcount') + webSearches * priceOf('web_searches_kcount')) / 1e3;
}
