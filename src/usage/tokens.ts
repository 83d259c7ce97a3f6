/** The four never overlap: `inputTokens` leaves out what was read from a cache or written to one. */
export interface Tokens {
  inputTokens: number;
  /** With reasoning. */
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

/** What one request used, with all that its price depends on. */
export interface RequestUsage extends Tokens {
  model: string;
  /** The part of `cacheWriteTokens` that is kept for an hour, which costs more. */
  hourWriteTokens?: number;
  webSearches?: number;
  /** Such as `priority` or `flex`. */
  serviceTier?: string;
}

export const TOKEN_KINDS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const;

export const UNKNOWN_MODEL = 'unknown';

export function totalTokens(tokens: Tokens): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind], 0);
}

/** Reads the `usage` of Anthropic's Messages, or of OpenAI's Responses or Chat Completions. */
export function readUsage(model: unknown, usage: unknown): RequestUsage {
  const count = (...path: string[]): number => countAt(usage, ...path);
  const detail = (name: string): number => count('input_tokens_details', name) || count('prompt_tokens_details', name);
  const cacheReadTokens =
    detail('cached_tokens') || count('prompt_cache_hit_tokens') || count('cache_read_input_tokens');
  const cacheWriteTokens = detail('cache_write_tokens') || count('cache_creation_input_tokens');
  // OpenAI's input includes what was cached, and Anthropic's does not.
  const isOpenAi = Boolean(at(usage, 'prompt_tokens') ?? at(usage, 'input_tokens_details'));
  const cached = isOpenAi ? cacheReadTokens + cacheWriteTokens : 0;
  return {
    model: nameOf(model) ?? UNKNOWN_MODEL,
    inputTokens: Math.max(0, (count('prompt_tokens') || count('input_tokens')) - cached),
    outputTokens: count('output_tokens') || count('completion_tokens'),
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: Math.min(cacheWriteTokens, count('cache_creation', 'ephemeral_1h_input_tokens')),
    webSearches: count('server_tool_use', 'web_search_requests'),
    serviceTier: nameOf(at(usage, 'speed') === 'fast' ? 'fast' : at(usage, 'service_tier')),
  };
}

/** Reads Google's `usageMetadata`. */
export function readGoogleUsage(model: unknown, metadata: unknown): RequestUsage {
  const count = (name: string): number => countAt(metadata, name);
  const cached = count('cachedContentTokenCount');
  return {
    model: nameOf(model) ?? UNKNOWN_MODEL,
    inputTokens: Math.max(0, count('promptTokenCount') - cached) + count('toolUsePromptTokenCount'),
    outputTokens: count('candidatesTokenCount') + count('thoughtsTokenCount'),
    cacheReadTokens: cached,
    cacheWriteTokens: 0,
  };
}

/** What lies at that path of parsed JSON, whatever its form. */
export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

/** Names and numbers come from a provider or a sandbox, and are stored and shown. */
export function nameOf(value: unknown): string | undefined {
  return typeof value === 'string' && /^[!-~]{1,120}$/.test(value) ? value : undefined;
}

function countAt(value: unknown, ...path: string[]): number {
  const count = at(value, ...path);
  return typeof count === 'number' && count > 0 && count < 2 ** 32 ? Math.round(count) : 0;
}
