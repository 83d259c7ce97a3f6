import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';

const test = tests('watchdog');

const limited = (limits, options = {}) => new World({ settings: `[profiles.small]\n${limits}\n`, ...options });
const inbox = (world) => world.json(['inbox', '--json']);
const AWAIT_GO = 'until [ -e go ]; do sleep 0.05; done';

/** Another session of the same profile. The returned function checks that it answers. */
async function startNeighbour(world) {
  const dir = dirname(world.write('../other/file', ''));
  await world.ok([
    'new',
    '-n',
    'other',
    '-C',
    dir,
    '-p',
    'small',
    'sh',
    '-c',
    'while read -r line; do echo "got $line"; done',
  ]);
  const { window } = await world.session('other');
  return async () => {
    await world.tmux('send-keys', '-t', window, 'ping', 'Enter');
    await world.untilLogs('other', 'got ping');
    assert.is.not((await world.session('other')).status, 'paused');
  };
}

test('a disk filler is paused, its neighbour goes on, and continue loses nothing', async () => {
  const world = limited('disk = 10');
  const neighbourAnswers = await startNeighbour(world);
  const filler = `n=0; while [ $n -lt 30 ]; do n=$((n+1)); head -c 1M /dev/urandom >>filler; echo $n >>count; done
    ${AWAIT_GO}; echo finished; sleep 600`;
  await world.ok(['new', '-n', 'filler', '-p', 'small', 'sh', '-c', filler]);
  await world.untilStatus('filler', 'paused');
  await windowShows(world, 'filler', 'paused: disk limit of 10 MB reached');
  const [item, ...others] = await inbox(world);
  assert.equal([item.session, item.kind, others], ['filler', 'limit', []]);
  world.write('go', '');
  await neighbourAnswers();
  assert.not.match(await world.logs('filler'), 'finished');

  const tooLow = await world.sandmux(['continue', 'filler', '--disk', '10']);
  assert.match(tooLow.stderr, /still be over its disk limit.*\n.*Give --disk a new total/);
  await world.ok(['continue', 'filler', '--disk', '1GB']);
  await world.untilLogs('filler', 'finished');
  assert.is(statSync(join(world.project, 'filler')).size, 30 * 2 ** 20);
  assert.is(world.read('count'), Array.from({ length: 30 }, (_, index) => `${index + 1}\n`).join(''));
  assert.equal(await inbox(world), []);
});

test('a process storm is paused, its neighbour goes on, and continue loses nothing', async () => {
  const world = limited('max_processes = 8', { user: 'ordinary' });
  const neighbourAnswers = await startNeighbour(world);
  const storm = 'mkfifo /tmp/gate; for n in $(seq 40); do (: </tmp/gate; echo $n >>ended) & done';
  const script = `${storm}; ${AWAIT_GO}; exec 3>/tmp/gate; wait; echo finished; sleep 600`;
  await world.ok(['new', '-n', 'storm', '-p', 'small', 'sh', '-c', script]);
  await world.untilStatus('storm', 'paused');
  assert.match((await inbox(world))[0].detail, /^max_processes limit of 8 reached: it has \d+ processes$/);
  world.write('go', '');
  await neighbourAnswers();
  assert.not.match(await world.logs('storm'), 'finished');

  await world.ok(['continue', 'storm', '--max-processes', '100']);
  await world.untilLogs('storm', 'finished');
  assert.is(new Set(world.read('ended').trim().split('\n')).size, 40);
});

test('a timeout pauses, and continue without options gives as much again', async () => {
  const world = limited('timeout = 2');
  await world.ok(['new', '-n', 'slow', '-p', 'small', 'sleep', '600']);
  await windowShows(world, 'slow', 'paused: timeout limit of 2s reached');
  await world.ok(['continue', 'slow']);
  await windowShows(world, 'slow', 'paused: timeout limit of 4s reached');
  await world.ok(['stop', 'slow']);
  assert.is((await world.session('slow')).status, 'stopped');
  assert.equal(await inbox(world), []);
});

test('the timeout warns five minutes ahead, and can be raised before it is reached', async () => {
  const world = limited('timeout = 301');
  await world.ok(['new', '-n', 'slow', '-p', 'small', 'sleep', '600']);
  const { detail } = await until('the warning', async () => (await inbox(world))[0]);
  assert.is(detail, '5 minutes are left of the timeout of 5m1s');
  for (const [flags, advice] of [
    [[], 'slow is not paused'],
    [['--timeout', '1m'], 'Give the new total'],
    [['--disk', '1GB'], 'has no disk limit'],
    [['--max-processes', 'many'], 'Give a whole number'],
  ]) {
    assert.match((await world.sandmux(['continue', 'slow', ...flags])).stderr, advice);
  }
  await world.ok(['continue', 'slow', '--timeout', '1h']);
  await until('the warning to go', async () => (await inbox(world)).length === 0);
});

test('run in a terminal pauses, and takes keys to continue and to stop', async () => {
  const world = limited('timeout = 1');
  const terminal = await world.terminal(['sandmux', 'run', '-p', 'small', 'sleep', '600']);
  await terminal.sees('press c to continue with timeout 2s, or x to stop');
  await terminal.press('c');
  await terminal.sees('timeout limit of 2s reached');
  await terminal.press('x');
  await terminal.sees('[exit 124]');
});

test.run();
