import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('the preview');
const COLOUR = /\x1b\[(\d+;)*(3[0-8]|4[0-8]|9\d)[;m]/;

test('it is live and in colour, and keeps the last screen of a session that ended', async () => {
  const world = new World();
  const script = String.raw`echo first; read line; printf '\033[38;5;201msecond\033[0m\n'; read line; exit 3`;
  const { window } = await world.json(['new', '--json', 'sh', '-c', script]);
  const terminal = await world.dashboard();
  await terminal.sees('first');
  await world.tmux('send-keys', '-t', window, 'Enter');
  await terminal.sees('second');
  assert.match(await terminal.screen({ colours: true }), '38;5;201msecond');
  await world.tmux('send-keys', '-t', window, 'Enter');
  await terminal.sees(/✗ failed[^]*exit 3[^]*second/);
});

test('hostile output disturbs nothing at any size, and NO_COLOR leaves no colour', async () => {
  const world = new World({ env: { NO_COLOR: '1' } });
  const hostile = '\x1b]0;#(touch x)\x07\x1b[41;5m{red-fg}{/}\u202e\x9b2J\x1b[4:3m\x1b[38;2;1;2;3m👨‍👩‍👧❤️e\u0301\u0301';
  world.write(
    'hostile',
    `${`${hostile}${'字😀'.repeat(90)}\n`.repeat(99)}${hostile}\x1b[?1000l\x1b[5;6r\x1b[99Hthe end`,
  );
  await world.ok(['new', '-n', '{bold}字😀', 'sh', '-c', 'cat hostile; exec sleep 600']);
  const terminal = await world.dashboard();
  for (const [columns, rows] of [
    [80, 24],
    [250, 70],
    [20, 6],
    [81, 25],
  ]) {
    await terminal.resize(columns, rows);
    await terminal.sees(new RegExp(`^ sandmux(.*\\n){${rows - 2}}.*quit`));
  }
  await terminal.sees(/❯ 1 \{bold\}字😀 [^]*the end/);
  await terminal.press('?');
  assert.not.match(await terminal.sees('┌ Keys'), /[字😀].*│|│.*[字😀]/u, 'scraps of the preview show beside the box');
  await world.tmux('set', '-g', 'status', 'off');
  await terminal.sees(/close\n$/);
  assert.not.match(await terminal.screen({ colours: true }), COLOUR);
});

test.run();
