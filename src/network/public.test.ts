import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../fixtures/harness/index.ts';
import { administer } from '../../fixtures/harness/machine.ts';
import { gateWith } from '../../fixtures/network/proxy.ts';
import { admit, type Gate } from './gate.ts';
import { normalizeHost } from './host.ts';

// The gate only decides. Nothing here makes a connection.
const test = tests('the policy of network = "public"');

const PUBLIC = '11.22.33.44';
const NEARBY = /^sandmux blocked .*local network\. The user can allow it with: sandmux allow api/;

const publicGate = (rules = {}, names = {}, env = {}) => gateWith({ mode: 'public', ...rules }, names, env);

/** The addresses that the proxy may connect to, `parent`, or the refusal. */
const outcome = (gate: Gate, host: string, port = 443): Promise<string> =>
  admit(gate, { host: normalizeHost(host) ?? host, port }, 'tunnel').then(
    (route) => (route.parent ? 'parent' : route.addresses.join()),
    (error: Error) => error.message,
  );

/** By the address itself, and by a name that leads there. */
async function assertRefused(address: string, reason: RegExp): Promise<void> {
  const gate = publicGate({}, { 'a.test': [address] });
  for (const host of [address, 'a.test']) assert.match(await outcome(gate, host), reason, `${host} for ${address}`);
}

test('a public host is admitted on any port, and only by its public addresses', async () => {
  const gate = publicGate({ quietDomains: ['a.test'] }, { 'a.test': ['10.0.0.1', PUBLIC, '::1', '3000::1'] });
  for (const port of [22, 443, 65_535]) {
    assert.is(await outcome(gate, 'a.test', port), `${PUBLIC},3000::1`);
    assert.is(await outcome(gate, PUBLIC, port), PUBLIC);
  }
});

test('the machine, its link and metadata services are refused', async () => {
  const addresses =
    '127.0.0.1 0.0.0.0 :: ::1 169.254.169.254 fe80::1 fd00:ec2::254 168.63.129.16 100.100.100.200 224.0.0.1';
  for (const address of addresses.split(' ')) await assertRefused(address, /loopback or link-local/);
  assert.match(await outcome(publicGate(), 'app.localhost'), 'loopback or link-local');
});

test('private and reserved addresses are refused, however they are wrapped', async () => {
  for (const address of ['fd12::1', 'fec0::1', '::7f00:1', '2001::1', '198.18.0.1', '192.0.0.192', '240.0.0.1']) {
    await assertRefused(address, NEARBY);
  }
  const starts = fc.constantFrom([10, 0], [10, 255], [172, 16], [172, 31], [192, 168], [100, 64], [100, 127]);
  await fc.assert(
    fc.asyncProperty(starts, fc.uint8Array({ minLength: 2, maxLength: 2 }), async (start, rest) => {
      const bytes = Buffer.from([...start, ...rest]);
      const groups = bytes.toString('hex').replace(/^.{4}/, '$&:');
      for (const address of [bytes.join('.'), `::ffff:${groups}`, `64:ff9b::${groups}`, `2002:${groups}::1`]) {
        await assertRefused(address, NEARBY);
      }
    }),
    seeded(30),
  );
});

test("an interface's public address and subnet are refused as soon as it has them", async () => {
  const nearby = ['11.99.0.1', '11.99.0.200', '64:ff9b::b63:1', '3000:99::1', '3000:99::abcd'];
  const gate = publicGate({ allowedDomains: ['*.corp.test'] }, { 'a.corp.test': ['11.99.0.7'] });
  for (const address of nearby) assert.is(await outcome(gate, address), address);
  for (const own of ['11.99.0.1/24', '3000:99::1/128']) administer('ip', 'address', 'add', own, 'dev', 'lo');
  for (const address of nearby) await assertRefused(address, NEARBY);
  assert.match(await outcome(gate, 'a.corp.test'), NEARBY);
  for (const address of ['11.99.1.1', '3000:99:0:1::1']) assert.is(await outcome(gate, address), address);
});

test('denials win, and a listed name or an endpoint may be private on its own ports', async () => {
  const rules = {
    allowedDomains: ['db.test', 'loop.test', '*.corp.test'],
    deniedDomains: ['*.ads.test', '11.0.0.9'],
    endpoints: [{ host: 'model.test', port: 8000 }],
  };
  const inside = ['10.0.0.5'];
  const names = { 'db.test': inside, 'model.test': inside, 'a.corp.test': inside, 'alias.test': ['11.0.0.9'] };
  const gate = publicGate(rules, { ...names, 'loop.test': ['127.0.0.1'] });
  assert.equal([await outcome(gate, 'db.test'), await outcome(gate, 'model.test', 8000)], [...inside, ...inside]);
  for (const host of ['db.test', 'model.test']) assert.match(await outcome(gate, host, 22), NEARBY);
  assert.match(await outcome(gate, 'a.corp.test'), NEARBY);
  assert.match(await outcome(gate, 'loop.test'), 'loopback');
  gate.policy.deny(PUBLIC);
  for (const host of ['a.ads.test', 'alias.test', PUBLIC]) assert.match(await outcome(gate, host), 'has denied it');
});

test('behind a company proxy, a name must resolve here to public addresses only, or be listed', async () => {
  const names = { 'a.test': [PUBLIC], 'mixed.test': [PUBLIC, '10.0.0.5'] };
  const gate = publicGate({ allowedDomains: ['*.listed.test'] }, names, { HTTPS_PROXY: 'http://proxy.test:3128' });
  for (const host of ['a.test', 'a.listed.test']) assert.is(await outcome(gate, host), 'parent');
  for (const host of ['mixed.test', '10.0.0.5']) assert.match(await outcome(gate, host), NEARBY);
  assert.match(await outcome(gate, 'wiki.test'), "only the user's own proxy can resolve it");
});

test.run();
