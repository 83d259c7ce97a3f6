import fc from 'fast-check';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { seeded, tests, until, World } from '../../../../fixtures/harness/index.ts';
import { connect } from '../../../records/control.ts';
import { findSession } from '../../../records/list.ts';
import { trimBacklog } from './backlog.ts';
import { ScreenFeed } from './screen-feed.ts';
import { Screen } from './screen.ts';

const test = tests('screen model');

async function shown(data, columns = 20, rows = 4) {
  const screen = new Screen(columns, rows);
  await screen.write(data);
  return screen;
}

test('the text has the scrollback, with wrapped lines joined and no codes', async () => {
  const long = `${'x'.repeat(19)}  ${'漢'.repeat(15)}`;
  const screen = await shown(`\x1b[31mred\x1b[m\r\n${long}\r\n1\r\n2\r\n3\r\n4\r\n`);
  assert.is(screen.text(), `red\n${long}\n1\n2\n3\n4\n`);
});

test('the last picture of a full-screen program is kept in its place', async () => {
  const screen = await shown('before\r\n\x1b[?1049h\x1b[Hpicture');
  assert.is(screen.text(), 'before\npicture\n');
  await screen.write('\x1b[?1049lbye\r\n');
  assert.is(screen.text(), 'before\npicture\nbye\n');
  assert.equal(screen.lastRows(), ['picture', 'bye']);
});

test('styled rows have at most 256 colours and nothing that reorders text', async () => {
  const screen = await shown('\x1b[1;38;2;255;0;0ma\x1b[0;4:3;48;2;18;18;18mb\x1b[mc\u202e');
  assert.is(screen.styledRows()[0], '\x1b[0;1;38;5;196ma\x1b[0;4;48;5;233mb\x1b[0mc\uFFFD');
});

test('sequences that ask for two billion repeats do not stall it', async () => {
  const screen = await shown(`x${[...'bILMSTZ'].map((final) => `\x1b[2147483647${final}`).join('')}y`);
  assert.is(screen.text(), 'xy\n');
});

test('endless combining marks do not make one cell endless', async () => {
  const screen = await shown(`e${'\u0301'.repeat(100_000)}`);
  assert.ok(screen.view().rows.join('').length < 4000);
  assert.is((await shown('e\u0301😀')).view().cursor.x, 3);
});

test('skipping the middle of a flood leaves the same text', async () => {
  const line = fc.constantFrom('short', '\x1b[32mgreen\x1b[m', 'é'.repeat(300), '', `${'redrawn\r'.repeat(60)}`);
  for (const lines of fc.sample(fc.array(line, { minLength: 1, maxLength: 4 }), seeded(5))) {
    const flood = Buffer.from(
      Array.from({ length: 16_000 }, (_, n) => `${n} of the flood ${lines[n % lines.length]}\r\n`).join(''),
    );
    const trimmed = Buffer.concat(trimBacklog(flood, { lines: 5004, columns: 40 }));
    assert.ok(trimmed.length < flood.length / 2);
    assert.ok((await shown(trimmed, 40)).text() === (await shown(flood, 40)).text(), JSON.stringify(lines));
  }
});

test('a flood with a lasting sequence in it is parsed whole, under back-pressure', async () => {
  const screen = new Screen(80, 24);
  const calls = [];
  const hold = () => (calls.push('hold'), () => calls.push('release'));
  const feed = new ScreenFeed(screen, hold, () => undefined);
  const lines = `${'x'.repeat(70)}\r\n`.repeat(8000);
  feed.push(Buffer.from(`${`${lines}\x1b]0;earlier\x07`.repeat(7)}${lines}\x1b]0;title\x07${lines}`));
  await feed.flush();
  assert.is(screen.view().title, 'title');
  assert.equal(calls, ['hold', 'release']);
});

test('a flood that is trimmed again and again leaves the same last lines', async () => {
  const screen = new Screen(80, 24);
  const feed = new ScreenFeed(
    screen,
    () => assert.unreachable('a plain flood is never held up'),
    () => undefined,
  );
  const lines = Array.from({ length: 200_000 }, (_, index) => `line ${index} ${'x'.repeat(30)}`);
  const flood = Buffer.from(`${lines.join('\r\n')}`);
  for (let at = 0; at < flood.length; at += 4095) feed.push(flood.subarray(at, at + 4095));
  await feed.flush();
  assert.ok(screen.text() === `${lines.slice(-5024).join('\n')}\n`);
});

test('output that comes while earlier output is parsed overwrites none of it', async () => {
  const screen = new Screen(80, 24);
  const feed = new ScreenFeed(
    screen,
    () => () => undefined,
    () => undefined,
  );
  const words = Array.from({ length: 40 }, (_, index) => `word-${index}`);
  for (const [index, word] of words.entries()) {
    feed.push(Buffer.from(`${word}\r\n`));
    const parsed = feed.flush();
    if (index % 3 === 0) await parsed;
  }
  feed.push(Buffer.from(`${'\x1b[K'.repeat(3_000_000)}last`));
  await feed.flush();
  assert.is(screen.text(), `${[...words, 'last'].join('\n')}\n`);
});

test('a watcher is sent each change, and the screen is kept when tmux goes', async () => {
  const world = new World();
  const { id } = await world.json([
    'new',
    '--json',
    '-n',
    'a',
    'sh',
    '-c',
    'seq 200000; read x; printf "\\033[31m$x"; cat',
  ]);
  const connection = await connect(findSession(world.env, 'a'));
  let rows = [];
  connection.onEvent((event) => (rows = event.rows));
  await connection.request('watchScreen', true);
  await world.ok(['send', 'a', 'red']);
  await until('the red word', () => rows.includes('\x1b[0;38;5;1mred\x1b[0m'));
  await world.tmux('kill-server');
  await world.untilStatus('a', 'stopped');
  assert.match(await world.logs('a'), /^19[45]\d\d\d\n[^]*\n200000\nred\nred\n$/);
  assert.equal(JSON.parse(world.read(join(world.stateDir, 'files', id, 'screen.json'))), { version: 1, rows });
});

test('a killed supervisor leaves the log as of its last pause', async () => {
  const world = new World();
  const { id, pid } = await world.json(['new', '--json', '-n', 'a', 'sh', '-c', 'echo kept; cat']);
  await until(
    'the log',
    async () => (await world.exec(['grep', 'kept', join(world.stateDir, 'files', id, 'log.txt')])).stdout,
  );
  process.kill(pid, 'SIGKILL');
  await world.untilStatus('a', 'stopped');
  assert.is(await world.logs('a'), 'kept\n');
});

test.run();
