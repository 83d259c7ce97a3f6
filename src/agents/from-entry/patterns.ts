import type { Entry } from '../entry.ts';
import { type Pattern, safePattern, shippedPattern } from '../pattern.ts';

export type PatternKey = Extract<keyof Entry, `${string}_pattern`>;

/** An entry's patterns, each compiled when it is first used. */
export class Patterns {
  private readonly compiled = new Map<PatternKey, Pattern>();

  constructor(
    private readonly entry: Entry,
    private readonly shipped: Entry,
  ) {}

  has(key: PatternKey): boolean {
    return this.entry[key] !== undefined;
  }

  /** Whether a settings file has given it. */
  isOwn(key: PatternKey): boolean {
    return this.entry[key] !== this.shipped[key];
  }

  /** One that the entry lacks matches nothing. */
  get(key: PatternKey): Pattern {
    return { exec: (text) => this.compile(key).exec(text), test: (text) => this.compile(key).test(text) };
  }

  private compile(key: PatternKey): Pattern {
    const source = this.entry[key] ?? '(?!)';
    const pattern = this.compiled.get(key) ?? (this.isOwn(key) ? safePattern : shippedPattern)(source);
    this.compiled.set(key, pattern);
    return pattern;
  }
}
