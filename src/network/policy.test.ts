import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../fixtures/harness/index.ts';
import { gateWith, policyWith } from '../../fixtures/network/proxy.ts';
import { admit } from './gate.ts';
import { normalizeHost, parseTarget } from './host.ts';
import { parentProxies, unusableProxyVariables } from './parent-proxy.ts';
import { normalizePattern } from './policy.ts';

const test = tests('network policy');

const label = fc.stringMatching(/^[a-w][a-z0-9]{0,8}$/);
const name = fc.array(label, { minLength: 2, maxLength: 4 }).map((labels) => labels.join('.'));
const tricky = fc
  .array(
    fc.constantFrom(
      ...'good.test evil . .. @ : / \\ # ? % %2e * [ ] :: 0x7f 1 - _ 。 ． ß ǅ xn--'.split(' '),
      ' ',
      '\t',
      '\0',
      '\n',
      '\u00ad',
      '\uff0f',
    ),
  )
  .map((parts) => parts.join(''));
const anyText = fc.oneof(tricky, fc.string({ unit: 'binary' }), fc.domain(), fc.ipV4Extended(), fc.ipV6());

const allows = (policy, host, port = 443) => policy.judge({ host, port }).allowed;
const refusalOf = (gate, host, port = 443) =>
  admit(gate, { host, port }, 'tunnel').then(
    (route) => assert.unreachable(`${host} was admitted: ${JSON.stringify(route)}`),
    (error) => error.message,
  );

test('each host has one spelling', () => {
  const spellings = {
    'example.com': ['EXAMPLE.com', 'example.com.', 'example。com', 'ｅxample.com'],
    'xn--bcher-kva.example': ['Bücher.example', 'XN--BCHER-KVA.example.'],
    '127.0.0.1': ['0x7f.1', '2130706433', '0177.0.0.1', '::ffff:127.0.0.1', '[::FFFF:7f00:1]'],
    '2001:db8::1': ['[2001:DB8:0:0:0:0:0:1]'],
  };
  for (const [normal, others] of Object.entries(spellings)) {
    for (const other of others) assert.is(normalizeHost(other), normal, other);
  }
});

test('a malformed host, port or pattern is refused', () => {
  const hosts = [
    '',
    '.',
    'a..b',
    '.a',
    'a.b..',
    'a b',
    'a\0.b',
    'a\n.b',
    'a/b',
    'a@b',
    'a%2eb',
    '*.a',
    '-a.b',
    'fe80::1%lo',
    '1.2.3.256',
  ];
  for (const host of [...hosts, `${'a'.repeat(64)}.com`, 'a.'.repeat(128) + 'b'])
    assert.is(normalizeHost(host), undefined, host);
  for (const text of ['a.b', 'a.b:0', 'a.b:65536', 'a.b:8x', 'a.b:1:2', '[a.b]:80'])
    assert.is(parseTarget(text), undefined, text);
  for (const text of ['*', '*.', '*a.b', 'a.*.b', '*.*.b', '*.1.2.3.4'])
    assert.is(normalizePattern(text), undefined, text);
});

test('any text is refused, or becomes a plain host that stays as it is', () => {
  const property = fc.property(anyText, (text) => {
    const host = normalizeHost(text);
    if (host === undefined) return;
    assert.match(host, /^[a-z0-9_.:-]+$/);
    assert.is(normalizeHost(host), host);
  });
  fc.assert(property, seeded(3000));
});

test('no text gets past the list as anything but the listed names', () => {
  const policy = policyWith({ allowedDomains: ['good.test', '*.good.test'] });
  const around = fc.tuple(tricky, tricky).map(([before, after]) => `${before}good.test${after}`);
  const property = fc.property(fc.oneof(around, anyText), (text) => {
    const host = normalizeHost(text);
    if (host && allows(policy, host)) assert.match(new URL(`https://${text}/`).hostname, /(^|\.)good\.test\.?$/);
  });
  fc.assert(property, seeded(3000));
});

test('an empty list allows nothing, a name only itself, and a wildcard only what is below it', () => {
  const property = fc.property(name, label, (parent, child) => {
    const hosts = [parent, `${child}.${parent}`, `x.${child}.${parent}`, `${child}${parent}`, `${parent}.x${child}`];
    const allowedBy = (allowedDomains) => hosts.map((host) => allows(policyWith({ allowedDomains }), host));
    assert.equal(allowedBy([]), [false, false, false, false, false]);
    assert.equal(allowedBy([parent]), [true, false, false, false, false]);
    assert.equal(allowedBy([`*.${parent}`]), [false, true, true, false, false]);
  });
  fc.assert(property, seeded());
});

test('a denial wins over every kind of allowance', () => {
  const property = fc.property(name, label, fc.boolean(), (parent, child, wide) => {
    const host = `${child}.${parent}`;
    const policy = policyWith({
      allowedDomains: [host, `*.${parent}`],
      endpoints: [{ host, port: 443 }],
      deniedDomains: [wide ? `*.${parent}` : host],
    });
    policy.allow(host, 443);
    assert.equal(policy.judge({ host, port: 443 }), { allowed: false, because: 'denied' });
    assert.ok(policy.staysDenied(host));
  });
  fc.assert(property, seeded());
});

test('other ports are open only where listed, and an endpoint only on its own', () => {
  const policy = policyWith({
    allowedDomains: ['a.test'],
    allowedPorts: [8080],
    endpoints: [{ host: 'model.test', port: 443 }],
  });
  policy.allow('b.test', 22);
  const open = (host) => [22, 80, 443, 8080].filter((port) => allows(policy, host, port));
  assert.equal(['a.test', 'b.test', 'model.test'].map(open), [[80, 443, 8080], [22, 80, 443, 8080], [443]]);
});

test('a name that is refused is never resolved, and one that is allowed is resolved once', async () => {
  const gate = gateWith({ allowedDomains: ['a.test'] }, { 'a.test': ['127.0.0.1', '93.184.216.34'] });
  assert.match(await refusalOf(gate, 'secret.evil.test'), 'sandmux allow api secret.evil.test');
  assert.equal(await admit(gate, { host: 'a.test', port: 443 }, 'tunnel'), { addresses: ['93.184.216.34'] });
  assert.equal(gate.lookups, ['a.test']);
});

test('no name leads to this machine or its link', async () => {
  const addresses = [
    '127.0.0.1',
    '127.9.9.9',
    '0.0.0.0',
    '169.254.1.1',
    '::1',
    '::',
    'fe80::1',
    'fe80::1%lo',
    '::ffff:127.0.0.1',
    '64:ff9b::7f00:1',
  ];
  for (const address of addresses) {
    const gate = gateWith({ allowedDomains: ['a.test'] }, { 'a.test': [address] });
    assert.match(await refusalOf(gate, 'a.test'), 'loopback or link-local', address);
  }
  assert.not(allows(policyWith({ allowedDomains: ['localhost', '*.localhost'] }), 'a.localhost'));
});

test('a private address is reached by its full name, and not by a wildcard', async () => {
  for (const address of ['10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', 'fd12::1', '::ffff:10.0.0.1']) {
    const gate = gateWith({ allowedDomains: ['*.corp.test'] }, { 'db.corp.test': [address] });
    assert.match(await refusalOf(gate, 'db.corp.test'), 'a wildcard may not lead to a private address', address);
    gate.policy.allow('db.corp.test');
    assert.equal(await admit(gate, { host: 'db.corp.test', port: 443 }, 'tunnel'), { addresses: [address] });
  }
});

test('a denied address is refused under any name', async () => {
  const gate = gateWith({ allowedDomains: ['a.test'], deniedDomains: ['10.0.0.9'] }, { 'a.test': ['10.0.0.9'] });
  assert.match(await refusalOf(gate, 'a.test'), 'denied');
});

test('the user is asked about neither telemetry nor a local address', async () => {
  const asked = [];
  const gate = { ...gateWith({ quietDomains: ['*.stats.test'] }), ask: async ({ host }) => !asked.push(host) };
  for (const host of ['a.stats.test', '169.254.1.1', 'localhost', 'new.test']) await refusalOf(gate, host);
  assert.equal(asked, ['new.test']);
});

test("the user's proxy is taken except where NO_PROXY says", () => {
  const NO_PROXY = '.corp.test, plain.test,port.test:8443,10.0.0.0/8';
  const parentFor = parentProxies({ HTTPS_PROXY: 'me:p%40ss@proxy.test:3128', NO_PROXY });
  const direct = (host, port = 443) => parentFor({ host, port }, 'tunnel') === undefined;
  assert.equal(parentFor({ host: 'a.test', port: 443 }, 'tunnel'), {
    host: 'proxy.test',
    port: 3128,
    tls: false,
    headers: ['Proxy-Authorization', `Basic ${btoa('me:p@ss')}`],
  });
  assert.ok(direct('a.corp.test') && direct('a.plain.test') && direct('port.test', 8443) && direct('10.1.1.1'));
  assert.not(direct('notplain.test') || direct('port.test') || direct('11.1.1.1') || direct('2001:db8::1'));
  assert.equal(unusableProxyVariables({ https_proxy: 'socks5://a.test', HTTP_PROXY: 'a.test:80' }), ['https_proxy']);
});

test('a parent proxy gets names that resolve only there, and none that resolve to this machine', async () => {
  const gate = gateWith(
    { allowedDomains: ['*.a.test'] },
    { 'in.a.test': ['93.184.216.34', '127.0.0.1'] },
    { HTTPS_PROXY: 'proxy.test:1' },
  );
  assert.is((await admit(gate, { host: 'out.a.test', port: 443 }, 'tunnel')).parent.host, 'proxy.test');
  assert.match(await refusalOf(gate, 'in.a.test'), 'loopback');
});

test.run();
