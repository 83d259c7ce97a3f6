import fc from 'fast-check';
import { posix } from 'node:path';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/index.ts';
import { placeholderFor } from '../../credentials/placeholders.ts';
import { isAllowed, normalizePath } from './request-rules.ts';
import { Scrubber } from './scrubber.ts';
import { swapHeaders } from './swap.ts';

const test = tests("the broker's rules");

const secrets = fc.stringMatching(/^[\w.+/-]{20,60}$/);
const lending = (value, headers) => {
  const placeholder = placeholderFor(value, 'salt');
  const loansOf = (word) => (word === placeholder ? [{ grant: { name: 'T', hosts: [], headers }, value }] : []);
  return { placeholder, swap: (...list) => swapHeaders(list, loansOf).headers };
};

test('a placeholder is swapped in every form of header for keys, in any letter case', () => {
  const forms = fc.constantFrom(
    ['authorization', (key) => `Bearer ${key}`],
    ['authorization', (key) => `token ${key}`],
    ['authorization', (key) => `Basic ${btoa(`me:${key}`)}`],
    ['authorization', (key) => `Basic ${btoa(`${key}:`)}`],
    ...['x-api-key', 'x-goog-api-key', 'api-key', 'x-own'].map((name) => [name, String]),
  );
  const property = fc.property(secrets, forms, fc.context(), (secret, [name, form]) => {
    const { placeholder, swap } = lending(secret, ['x-own']);
    for (const spelled of [name, name.toUpperCase()]) {
      assert.equal(swap('Accept', '*/*', spelled, form(placeholder)), ['Accept', '*/*', spelled, form(secret)]);
    }
  });
  fc.assert(property, seeded());
});

test("no other header gets the secret, nor does a longer word or another session's placeholder", () => {
  const names = fc.oneof(
    fc.constantFrom('User-Agent', 'Cookie', 'Referer', 'Idempotency-Key'),
    fc.stringMatching(/^x-[b-f]{1,9}$/),
  );
  const property = fc.property(secrets, names, fc.stringMatching(/^[\w.-]{1,5}$/), (secret, name, extra) => {
    const { placeholder, swap } = lending(secret);
    const sent = [
      ...[name, placeholder, name, `Basic ${btoa(`me:${placeholder}`)}`, placeholder, 'value'],
      ...[placeholder + extra, extra + placeholder, placeholder.slice(0, -1), placeholderFor(secret, 'other')].flatMap(
        (word) => ['Authorization', `Bearer ${word}`],
      ),
    ];
    assert.equal(swap(...sent), sent);
  });
  fc.assert(property, seeded());
});

test('an answer loses every secret wherever it is cut, and keeps all else', () => {
  const property = fc.property(
    secrets,
    fc.array(fc.string({ maxLength: 9 })),
    fc.infiniteStream(fc.nat(30)),
    (secret, texts, sizes) => {
      const scrubber = new Scrubber([[secret, '«placeholder»']]);
      const whole = Buffer.from(texts.map((text) => `${text}\n`).join(secret) + secret.slice(0, 10), 'latin1');
      const out = [];
      for (let at = 0, size; at < whole.length; at += size) {
        out.push(scrubber.next(whole.subarray(at, at + (size = sizes.next().value + 1))));
      }
      assert.is(
        Buffer.concat([...out, scrubber.rest()]).toString('latin1'),
        whole.toString('latin1').replaceAll(secret, '«placeholder»'),
      );
    },
  );
  fc.assert(property, seeded());
  assert.is(`${new Scrubber([['sk-secret-key', 'x']]).next(Buffer.from('data: sk-se\n\n'))}`, 'data: sk-se\n\n');
});

test('rules match by method and by segment', () => {
  const rules = ['GET /repos/me/**', 'POST /repos/*/shop/pulls', '* /v*.json'];
  const verdicts = {
    'GET /repos/me': true,
    'HEAD /repos/me/a/b?c=d': true,
    'GET /repos/me/@scope%2fname': true,
    'GET //repos/./x/../%6De/a': true,
    'POST /repos/you/shop/pulls/': true,
    'DELETE /v12.json': true,
    'GET /repos/mean': false,
    'GET /REPOS/me/a': false,
    'POST /repos/me/a': false,
    'POST /repos/a/b/shop/pulls': false,
    'POST /repos/a%2Fb/shop/pulls': false,
    'POST /repos/me/shop/pulls?_method=DELETE': false,
    'GET /repos/me/../you': false,
    'GET /repos/me/..;/you': false,
    'GET /repos/me/%252e%252e/you': false,
    [`GET /repos/me/${'a'.repeat(3000)}`]: false,
  };
  const judge = (call) => [call, isAllowed(rules, ...call.split(' '))];
  assert.equal(Object.fromEntries(Object.keys(verdicts).map(judge)), verdicts);
  assert.not(isAllowed(rules, 'POST', '/repos/me/shop/pulls', { 'x-http-method-override': 'DELETE' }));
});

test('a path that is allowed stays in its folder, however a server reads it', () => {
  const pieces = [
    '/',
    '/',
    '//',
    '..',
    '.',
    '%2e',
    '%2E%2e',
    '%2f',
    '%5c',
    '\\',
    '%252e',
    '%252f',
    '%',
    ';',
    '?',
    'a',
    'open',
  ];
  const readings = [
    (path) => new URL(path, 'http://host').pathname,
    (path) => posix.normalize(unescape(path)),
    (path) =>
      posix.normalize(
        unescape(unescape(path))
          .replaceAll('\\', '/')
          .replace(/;[^/]*/g, ''),
      ),
  ];
  let allowed = 0;
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), (parts) => {
    const url = `/open/${parts.join('')}`;
    const sent = normalizePath(url);
    assert.is(normalizePath(sent), sent);
    if (!isAllowed(['GET /open/**'], 'GET', url)) return;
    allowed++;
    for (const read of readings) assert.match(read(sent), /^\/open(\/|$)/, url);
  });
  fc.assert(property, seeded(5000));
  assert.ok(allowed > 2500);
});

test.run();
