import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../fixtures/harness/index.ts';
import { AnswerReader, isModelCall } from './answer.ts';
import { retryTime } from './retry-time.ts';
import { Skimmer } from './skimmer.ts';
import { TOKEN_KINDS } from './tokens.ts';

const test = tests("reading a model's answer");
const stream = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

function read(text, { path = '/v1/messages', size = Infinity } = {}) {
  const reader = new AnswerReader(path);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) reader.feed(bytes.subarray(at, at + size));
  return reader;
}
const counts = ({ usage }) => usage && [usage.model, ...TOKEN_KINDS.map((kind) => usage[kind])];

test('the skimmer gives what a parser would, whatever surrounds it and wherever the pieces end', () => {
  const json = fc.jsonValue({ stringUnit: 'grapheme', maxDepth: 3 });
  fc.assert(
    fc.property(json, json, fc.integer({ min: 1, max: 30 }), fc.boolean(), (wanted, other, size, isIndented) => {
      const object = { before: other, outer: [{ wanted, decoy: { wanted: other } }], after: { outer: other } };
      const text = Buffer.from(JSON.stringify([object, object], null, isIndented ? 1 : 0)).toString('latin1');
      const found = [];
      const skimmer = new Skimmer({ outer: { wanted: true } }, (kept) => found.push(kept));
      for (let at = 0; at < text.length; at += size) skimmer.feed(text.slice(at, at + size));
      const kept = { before: null, outer: [{ wanted, decoy: null }], after: null };
      assert.is(JSON.stringify(found), JSON.stringify([kept, kept]));
    }),
    seeded(300),
  );
});

test('no body makes it throw, or spoils the event after it', () => {
  const piece = fc.constantFrom(
    ...'{}[]":,\\\n',
    'data:',
    '"usage"',
    '"message"',
    '"__proto__"',
    '"error"',
    '1',
    'null',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = `data: ${pieces.join('')}\n\n${stream({ model: 'm', usage: { input_tokens: 7 } })}`;
      assert.equal(counts(read(text, { size: 3 })), ['m', 7, 0, 0, 0]);
    }),
    seeded(500),
  );
});

test('counts are found behind a huge answer, and a huge or deep value that is wanted is dropped', () => {
  const usage = { input_tokens: 9, input_tokens_details: { cached_tokens: 4 }, output_tokens: 2 };
  const output = ['x'.repeat(3e6), Array.from({ length: 1e5 }, (_, index) => ({ usage: index }))];
  const completed = { response: { model: 'm', output, usage } };
  for (const text of [stream(completed), JSON.stringify(completed.response)]) {
    assert.equal(counts(read(text, { size: 65_536 })), ['m', 5, 2, 4, 0]);
  }
  assert.is(read(JSON.stringify({ usage: { ...usage, note: 'x'.repeat(1e5) } })).usage, undefined);
  assert.is(read(`{"usage":${'['.repeat(1e5)}${']'.repeat(1e5)}}`).usage, undefined);
});

test('streams may have comments, CRLF and data over several lines, and later counts replace earlier ones', () => {
  const start = { message: { model: 'm', usage: { input_tokens: 3, cache_read_input_tokens: 8, output_tokens: 1 } } };
  const text = `: wait {\n\n${stream(start)}event: end\ndata:{"usage":\ndata: {"input_tokens":0,"output_tokens":6}}\n\n`;
  for (const size of [1, 7, Infinity]) {
    assert.equal(counts(read(text.replaceAll('\n', '\r\n'), { size })), ['m', 3, 6, 8, 0]);
  }
});

test("gateways' cache counts are taken out of the input, and Google's model comes from the path if need be", () => {
  const chat = (usage) => counts(read(JSON.stringify({ model: 'm', usage: { prompt_tokens: 10, ...usage } })));
  assert.equal(chat({ prompt_tokens_details: { cached_tokens: 3, cache_write_tokens: 2 } }), ['m', 5, 0, 3, 2]);
  assert.equal(chat({ prompt_cache_hit_tokens: 4 }), ['m', 6, 0, 4, 0]);
  assert.equal(chat({ cache_read_input_tokens: 3, cache_creation_input_tokens: 2 }), ['m', 5, 0, 3, 2]);
  assert.equal(chat({ prompt_tokens: -1, completion_tokens: '5' }), ['m', 0, 0, 0, 0]);
  const list = '[{"usageMetadata":{"promptTokenCount":5}},\n{"usageMetadata":{"candidatesTokenCount":2}},\n{"usa';
  assert.equal(counts(read(list, { path: '/v1beta/models/g-1:streamGenerateContent' })), ['g-1', 5, 2, 0, 0]);
  assert.is(read(JSON.stringify({ model: '\x1b[2J', usage: {} })).usage.model, 'unknown');
});

test('only a request for an answer counts', () => {
  const calls = ['/v1/messages?beta=true', '/backend-api/codex/responses', '/v1internal:streamGenerateContent?alt=sse'];
  const others = ['/v1/messages/count_tokens', '/v1/responses/input_tokens', '/models/count-tokens:rawPredict'];
  assert.equal(
    [...calls, ...others, '/v1beta/models/g:countTokens'].filter((path) => isModelCall('POST', path)),
    calls,
  );
  assert.not(isModelCall('GET', '/v1/chat/completions'));
});

test('each way of saying when to come back is understood, and an absurd time is not', () => {
  const now = Date.parse('2026-01-31T09:00:00Z');
  const waitOf = (headers, error, status = 429) => {
    const time = retryTime({ status, headers, error: read(JSON.stringify([{ error }])).error }, now);
    return time && (time - now) / 1000;
  };
  const unified = (status) => ({
    'anthropic-ratelimit-unified-status': status,
    'anthropic-ratelimit-unified-reset': `${now / 1000 + 900}`,
    'retry-after': '5',
  });
  assert.equal(
    [
      waitOf({ 'retry-after': '30' }),
      waitOf({ 'retry-after': 'Sat, 31 Jan 2026 09:02:00 GMT' }, undefined, 503),
      waitOf({ 'retry-after': '2', 'retry-after-ms': '1500' }),
      waitOf(unified('rejected')),
      waitOf(unified('allowed')),
      waitOf({}, { type: 'usage_limit_reached', resets_at: now / 1000 + 3600 }),
      waitOf({}, { type: 'usage_limit_reached', resets_in_seconds: 70 }),
      waitOf({}, { details: [{ violations: [] }, { retryDelay: '34.5s' }] }),
    ],
    [30, 120, 1.5, 900, 5, 3600, 70, 34.5],
  );
  const absurd = ['', 'soon', '-5', '0', '1e12', 'Thu, 01 Jan 1970 00:00:00 GMT'];
  for (const value of absurd) assert.is(waitOf({ 'retry-after': value }), undefined, value);
  assert.is(waitOf({ 'retry-after-ms': '1' }), undefined);
  assert.is(waitOf({ 'retry-after': '30' }, undefined, 401), undefined);
});

test.run();
