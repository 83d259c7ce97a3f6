import { type Shape, Skimmer } from './skimmer.ts';
import { at, nameOf, readGoogleUsage, readUsage, type RequestUsage } from './tokens.ts';

const COUNTS: Shape = { model: true, modelVersion: true, service_tier: true, usage: true, usageMetadata: true };
/** Anthropic's first event wraps its counts in `message`; OpenAI's events and Code Assist's answers in `response`. */
const SHAPE: Shape = {
  ...COUNTS,
  message: COUNTS,
  response: COUNTS,
  error: { type: true, resets_at: true, resets_in_seconds: true, details: { retryDelay: true } },
};
const MODEL_CALL = /(\/messages|\/responses(\/compact)?|\/completions|generateContent|rawPredict|\/invoke)\/?$/i;
const DATA_FIELD = 'data:';

/** Whether a request asks a model for an answer. Counting a prompt's tokens, or fetching an old answer, does not. */
export function isModelCall(method: string, path: string): boolean {
  const [route = ''] = path.split('?');
  return method === 'POST' && MODEL_CALL.test(route) && !/count.?tokens/i.test(route);
}

/** Follows a model's answer, as JSON or as server-sent events, and knows at any moment what it has reported so far. */
export class AnswerReader {
  /** The `error` of a refusal. */
  error: unknown;
  private model: string | undefined;
  private counts: Record<string, unknown> | undefined;
  private isGoogle = false;
  private serviceTier: string | undefined;
  private isStream: boolean | undefined;
  /** The start of the stream's present line, up to the length of a field's name. */
  private lineStart = '';
  private readonly skimmer = new Skimmer(SHAPE, (object) => this.take(object));

  /** Google names the model in the path. */
  constructor(path: string) {
    this.model = nameOf(/\/models\/([^/:?]+):/.exec(path)?.[1]);
  }

  /** Absent where the answer has not reported any. */
  get usage(): RequestUsage | undefined {
    if (!this.counts) return undefined;
    const usage = (this.isGoogle ? readGoogleUsage : readUsage)(this.model, this.counts);
    return { ...usage, serviceTier: usage.serviceTier ?? this.serviceTier };
  }

  feed(chunk: Buffer): void {
    const text = chunk.toString('latin1');
    // Not every gateway names the type of a stream.
    if (/\S/.test(text)) this.isStream ??= !/^\s*[[{]/.test(text);
    if (!this.isStream) return this.skimmer.feed(text);
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) this.endLine();
      const inName = DATA_FIELD.length - this.lineStart.length;
      this.lineStart += part.slice(0, inName);
      if (this.lineStart === DATA_FIELD) this.skimmer.feed(part.slice(inName));
    }
  }

  private endLine(): void {
    if (this.lineStart.trim() === '') this.skimmer.reset();
    this.lineStart = '';
  }

  private take(object: unknown): void {
    this.error ??= at(object, 'error');
    for (const part of [object, at(object, 'message'), at(object, 'response')]) {
      this.model = nameOf(at(part, 'model') ?? at(part, 'modelVersion')) ?? this.model;
      this.serviceTier = nameOf(at(part, 'service_tier')) ?? this.serviceTier;
      const metadata = at(part, 'usageMetadata');
      const counts = metadata ?? at(part, 'usage');
      if (typeof counts !== 'object' || counts === null) continue;
      this.isGoogle = counts === metadata;
      this.counts = merged(this.counts, counts);
    }
  }
}

const MAX_COUNT_NAMES = 100;

/** Counts are running totals, and a later event may leave one out or give zero for it. */
function merged(earlier: object | undefined, later: object): Record<string, unknown> {
  const entries = [...Object.entries(earlier ?? {}), ...Object.entries(later).filter(([, value]) => value)];
  return Object.fromEntries(entries.slice(-MAX_COUNT_NAMES));
}
