import fc from 'fast-check';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { seeded, tests, until } from '../../../fixtures/harness/index.ts';
import { frameHeader, frameReader, Kind } from './frames.ts';
import { Tunnel } from './tunnel.ts';

const test = tests('the tunnel');
const MAX_CHANNELS = 1024;

function pair() {
  const [down, up] = [new PassThrough(), new PassThrough()];
  return { host: new Tunnel('host', up, down), guest: new Tunnel('guest', down, up) };
}

/** A host whose guest is played by hand, and reads nothing. */
function lonelyHost() {
  const [down, up] = [new PassThrough(), new PassThrough()];
  const host = new Tunnel('host', up, down);
  const channels = [];
  host.on('channel', (_, channel) => channels.push(channel));
  return { host, channels, up, down };
}

function frame(kind, channel, body = '') {
  return Buffer.concat([frameHeader(kind, channel, body.length), Buffer.from(body)]);
}

test('frames come out the same however the bytes are cut', () => {
  const property = fc.property(
    fc.array(fc.uint8Array({ maxLength: 40 })),
    fc.integer({ min: 1, max: 60 }),
    (bodies, step) => {
      const bytes = Buffer.concat(bodies.map((body, index) => frame(Kind.data, index, body)));
      const seen = [];
      const read = frameReader(40, ({ channel, body }) => (seen[channel] = new Uint8Array(body)));
      for (let at = 0; at < bytes.length; at += step) read(bytes.subarray(at, at + step));
      assert.equal(seen, [...bodies]);
    },
  );
  fc.assert(property, seeded());
});

test('each direction of a channel ends by itself, and carries far more than its window', async () => {
  const { host, guest } = pair();
  guest.on('channel', async (_, channel) => {
    const parts = [];
    channel.on('data', (part) => parts.push(part));
    await once(channel, 'end');
    channel.end(Buffer.concat(parts).reverse());
  });
  const data = Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => index % 251));
  assert.ok((await buffer(host.open(80).end(data))).reverse().equals(data));
});

test('a channel that nobody reads holds little, and holds up no other', async () => {
  const { host, guest } = pair();
  const channels = new Map();
  host.on('channel', (target, channel) => channels.set(target, channel));
  guest.open(1).write(Buffer.alloc(20_000_000));
  guest.open(2).end(Buffer.alloc(2_000_000));
  assert.is((await buffer(await until('the channel', () => channels.get(2)))).length, 2_000_000);
  assert.is(channels.get(1).readableLength, 256 * 1024);
});

test('what was sent before a close is still delivered', async () => {
  const { host, guest } = pair();
  guest.on('channel', (_, channel) => channel.write('last words', () => channel.destroy()));
  const channel = host.open(80);
  await until('the data', () => channel.readableLength);
  host.close();
  assert.is(String(await buffer(channel)), 'last words');
});

test('channels past the limit are refused, and a guest that never reads the refusals is cut off', async () => {
  const { host, channels, up } = lonelyHost();
  const opens = (from, count) =>
    Buffer.concat(Array.from({ length: count }, (_, index) => frame(Kind.open, 2 * (from + index), '80')));
  up.write(opens(1, 2000));
  await until('the channels', () => channels.length);
  assert.equal([channels.length, host.closed], [MAX_CHANNELS, false]);
  up.write(opens(2001, 300_000));
  await until('the tunnel to close', () => host.closed);
});

test('data past the window, an overlong frame and a broken message each close the tunnel', async () => {
  const flood = Array.from({ length: 5 }, () => frame(Kind.data, 2, Buffer.alloc(64 * 1024)));
  for (const bytes of [flood, [frameHeader(Kind.data, 2, 2 ** 31)], [frame(Kind.message, 0, '{')]]) {
    const { host, up } = lonelyHost();
    up.write(Buffer.concat([frame(Kind.open, 2, '80'), ...bytes]));
    await until('the tunnel to close', () => host.closed);
  }
});

test('no sequence of frames makes the host throw, or hand out a channel that it was not asked for', async () => {
  const body = fc.oneof(fc.constantFrom('80', 'null', '', '\0\0\0\x09'), fc.string());
  const frames = fc.array(fc.tuple(fc.integer({ min: 0, max: 8 }), fc.integer({ min: 0, max: 4 }), body));
  const property = fc.asyncProperty(frames, async (list) => {
    const { host, channels, up } = lonelyHost();
    const closed = once(host, 'close');
    up.end(Buffer.concat(list.map((parts) => frame(...parts))));
    await closed;
    assert.ok(channels.length <= list.filter(([kind, id]) => kind === Kind.open && id % 2 === 0).length);
  });
  await fc.assert(property, seeded());
});

test.run();
