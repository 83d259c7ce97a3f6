import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('the inbox screen');

async function asking(prompts) {
  const world = new World();
  const standIn = installStandIn(world, 'claude');
  for (const [name, prompt] of Object.entries(prompts)) {
    await world.ok(['new', '-n', name, '--prompt', prompt]);
    await world.untilStatus(name, 'waiting');
  }
  return { world, answers: () => standIn.events('answer').map(({ text }) => text) };
}

test('questions are answered oldest first, and a doubled key answers only one', async () => {
  const { world, answers } = await asking({ old: '[[ask Run the tests?]]', young: '[[ask Drop the table?]]' });
  const terminal = await world.dashboard();
  await terminal.sees(/◆ old +Run the tests\?.*and 1 more +i answer/);
  await terminal.press('i');
  await terminal.sees(/❯ old +question/);
  await terminal.type('11');
  await terminal.sees('Not sent');
  await terminal.sees(/❯ young[^]*\n 2 No/);
  await terminal.press('2');
  await terminal.sees('Nothing waits');
  await world.untilStatus('young', 'idle');
  assert.equal(answers(), ['yes', 'no']);
});

test('an answer is not sent to a question that took the place of the one that was read', async () => {
  const { world, answers } = await asking({ api: '[[ask Run the tests?]][[ask Drop the table?]]' });
  const terminal = await world.dashboard();
  await terminal.press('i');
  await terminal.sees('1 Yes');
  await world.tmux('send-keys', '-t', (await world.session('api')).window, '2');
  await terminal.sees(/no longer waits[^]*Drop the table/);
  await terminal.press('1');
  await terminal.sees('Not sent');
  await terminal.type('\x1bw');
  await terminal.stopsSeeing('sandmux  ');
  await terminal.sees('Drop the table?');
  assert.equal(answers(), ['no']);
});

test('a blocked host and a reached limit show on the main screen, and take one key each', async () => {
  const world = new World({ settings: '[profiles.small]\ndisk = "1MB"\n' });
  const terminal = await world.dashboard();
  await world.ok(['new', '-n', 'fetch', 'sh', '-c', 'curl -s http://blocked.test/; echo; echo curl ended; exec cat']);
  await terminal.sees(/◆ fetch .*blocked\.test.*i answer/);
  await terminal.press('i');
  await terminal.sees(/❯ fetch +network/);
  await terminal.sees('a allow  s save  d deny');
  await terminal.press('d');
  await terminal.sees(/Nothing waits[^]*fetch is denied blocked\.test/);
  await terminal.press('Escape');
  assert.not.match(await terminal.sees('curl ended'), 'is denied');
  await world.ok(['new', '-n', 'fill', '-p', 'small', 'sh', '-c', 'head -c 1500000 /dev/urandom > big; exec cat']);
  await terminal.sees(/fill +‖ paused[^]*◆ fill .*disk.*i answer/);
  await terminal.press('i');
  await terminal.sees(/❯ fill +limit/);
  await terminal.press('c');
  await world.untilStatus('fill', 'idle', 'working');
  assert.is(await world.ok(['continue', 'fill', '--disk', '1GB']), 'fill goes on with disk 1 GB');
});

test.run();
