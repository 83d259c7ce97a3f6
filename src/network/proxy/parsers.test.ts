import fc from 'fast-check';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/index.ts';
import { serveHttp } from '../../../fixtures/network/servers.ts';
import { normalizeHost } from '../host.ts';
import { NetworkLog } from '../log.ts';
import { Refusal } from '../refusal.ts';
import { EgressProxy } from './proxy.ts';

const test = tests('proxy parsers');

const pieces = (...words) => fc.array(fc.constantFrom(...words), { maxLength: 6 }).map((parts) => parts.join(''));
const authority = fc.oneof(
  fc.constantFrom('good.test', 'GOOD.test.:80', 'evil.test'),
  pieces(
    'good.test',
    'evil.test',
    '@',
    ':',
    ':80',
    '.',
    '\\',
    '#',
    '?',
    '/',
    '%2e',
    '[',
    ']',
    '::1',
    '\0',
    '\xe9',
    '\t',
    '\n',
  ),
);
const INNER = 'GET http://evil.test/ HTTP/1.1\r\n\r\n';
const header = fc.constantFrom(
  ...[
    'Host: evil.test',
    'Accept: */*',
    'Upgrade: h2c',
    ' folded',
    'A: b\nHost: evil.test',
    'A : b',
    'Connection: content-length',
    'Connection: Upgrade',
  ],
  ...['0', '5', `${INNER.length}`, '-1', '+5', '5, 5', '0x5'].map((length) => `Content-Length: ${length}`),
  ...['chunked', 'CHUNKED', 'gzip, chunked', 'chunked\v'].map((coding) => `Transfer-Encoding: ${coding}`),
);
const head = fc
  .tuple(
    fc.constantFrom('GET http://', 'POST http://', 'GET https://', 'GET ', 'CONNECT '),
    authority,
    fc.array(header, { maxLength: 3 }),
  )
  .map(([start, where, headers]) => [`${start}${where} HTTP/1.1`, ...headers].join('\r\n'));
const body = pieces('hello', '5\r\nhello\r\n', '0\r\n\r\n', '5;x\nhello\r\n', '\r\n', INNER);
const http = fc
  .array(fc.tuple(head, body), { minLength: 1, maxLength: 3 })
  .map((requests) => Buffer.from(requests.map((parts) => parts.join('\r\n\r\n')).join(''), 'latin1'));
const socks = fc
  .tuple(fc.constantFrom(1, 1, 1, 2), fc.constantFrom(1, 3, 3, 4, 9), authority, fc.uint8Array({ maxLength: 18 }))
  .map(([command, type, host, rest]) =>
    Buffer.concat([Buffer.of(5, 1, 0, 5, command, 0, type, host.length), Buffer.from(host, 'latin1'), rest]),
  );
const noise = fc.uint8Array({ maxLength: 80 }).map((bytes) => Buffer.from(bytes));

/** Feeds bytes to a proxy in pieces of one size, until the connection is over. */
async function feed(bytes, size, admit) {
  const chunks = [];
  const stream = new Duplex({ read: () => undefined, write: (chunk, _, done) => done(void chunks.push(chunk)) });
  new EgressProxy({ log: new NetworkLog(undefined), admit }).accept(stream);
  for (let at = 0; at < bytes.length; at += size) stream.push(bytes.subarray(at, at + size));
  stream.push(null);
  await once(stream, 'close');
  return Buffer.concat(chunks).toString('latin1');
}

test('any bytes, however they are cut, end in the same answer, and only well-formed targets are judged', async () => {
  let judged = 0;
  const refuse = async ({ host, port }) => {
    judged += 1;
    throw new Refusal(403, normalizeHost(host) === host && port > 0 && port < 65536 ? `no ${host}` : 'MALFORMED');
  };
  const property = fc.asyncProperty(
    fc.oneof(http, socks, noise),
    fc.integer({ min: 1, max: 9 }),
    async (bytes, size) => {
      const whole = await feed(bytes, Infinity, refuse);
      assert.match(whole, /^($|HTTP\/1\.1 40[03] [ -~]+\r\n|\x05)/);
      assert.not.match(whole, 'MALFORMED');
      assert.is(await feed(bytes, size, refuse), whole);
    },
  );
  await fc.assert(property, seeded(1500));
  assert.ok(judged > 200, `only ${judged} inputs got as far as a target`);
});

test('no request is smuggled past the list to a parent proxy, and each names the checked host and no other', async () => {
  const seen = [];
  const port = await serveHttp((request, response) => {
    seen.push(new URL(request.url).hostname, ...request.headersDistinct.host);
    request.resume().on('end', () => response.end());
  });
  const admit = async ({ host }) => {
    if (host !== 'good.test') throw new Refusal(403, 'no');
    return { parent: { host: '127.0.0.1', port, tls: false, headers: [] } };
  };
  const start = fc
    .array(header, { maxLength: 2 })
    .map((headers) => ['POST http://good.test/ HTTP/1.1', ...headers].join('\r\n'));
  const property = fc.asyncProperty(start, body, http, async (first, content, rest) => {
    await feed(Buffer.concat([Buffer.from(`${first}\r\n\r\n${content}`), rest]), Infinity, admit);
  });
  await fc.assert(property, seeded(400));
  assert.equal([...new Set(seen)], ['good.test']);
});

test.run();
