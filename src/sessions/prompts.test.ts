import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('send and wait');

async function start(agent = 'claude', ...options) {
  const world = new World();
  const standIn = installStandIn(world, agent);
  await world.ok(['new', '-n', 'a', ...options, agent]);
  return { world, standIn };
}

for (const agent of ['claude', 'codex', 'gemini', 'opencode', 'vibe']) {
  test(`${agent}: --prompt and send arrive in order, and wait returns after the last turn`, async () => {
    const { world, standIn } = await start(agent, '--prompt', 'one');
    await world.ok(['send', 'a', 'two\nlines [[run sleep 0.3; touch made]]']);
    assert.is(await world.ok(['wait', 'a']), 'idle');
    assert.equal(standIn.prompts(), ['one', 'two\nlines [[run sleep 0.3; touch made]]']);
    assert.is(world.read('made'), '');
    assert.match(await world.logs('a'), '[exit 0]\nturn done');
  });
}

test('100 KB from stdin arrive whole, and text cannot end the paste', async () => {
  const { world, standIn } = await start();
  const big = Array.from({ length: 4000 }, (_, line) => `${line}\t"$x" \`y\` #{z} é 😀 \\`).join('\n');
  await world.ok(['send', 'a', '-'], { input: `\uFEFF${big.replaceAll('\n', '\r\n')}\r\n` });
  await world.ok(['send', 'a', 'a\x1b[201~\rb\x1b\x1b[201~[201~\x03c']);
  await world.ok(['wait', 'a']);
  assert.ok(Buffer.byteLength(big) > 100_000);
  assert.equal(standIn.prompts(), [big, 'a\nb[201~c']);
});

test('a prompt stays out of a dialog, and follows once it is answered', async () => {
  const { world, standIn } = await start('claude', '--prompt', '[[ask Delete it?]]');
  const { window } = await world.untilStatus('a', 'waiting');
  assert.is(await world.ok(['wait', 'a']), 'waiting');
  assert.equal(await world.json(['send', '--json', 'a', '1']), { session: 'a', queued: true });
  const held = await world.sandmux(['wait', 'a', '--timeout', '1']);
  assert.is(held.code, 124);
  assert.match(held.stderr, 'needs you: Delete it?');
  await world.tmux('send-keys', '-t', window, '2');
  await world.ok(['wait', 'a']);
  assert.equal(standIn.prompts(), ['[[ask Delete it?]]', '1']);
  assert.equal(
    [...standIn.events('answer'), ...standIn.events('stray')].map(({ text }) => text),
    ['no'],
  );
});

test('a prompt is not mixed into half-typed text, and the inbox says what holds it', async () => {
  const { world, standIn } = await start();
  const { window } = await world.untilStatus('a', 'idle');
  await world.tmux('send-keys', '-t', window, 'half');
  await world.untilLogs('a', '❯ half');
  await world.ok(['send', 'a', 'queued']);
  await until('the inbox to tell', async () => (await delay(500), await world.ok(['inbox'])).includes('unsent text'));
  await world.tmux('send-keys', '-t', window, 'way', 'Enter');
  await world.ok(['wait', 'a']);
  assert.equal(standIn.prompts(), ['halfway', 'queued']);
  assert.equal(await world.json(['inbox', '--json']), []);
});

test('the queue outlasts a killed supervisor, and a prompt that may have been sent is not repeated', async () => {
  const { world, standIn } = await start('claude', '--prompt', '[[hold never]]');
  await world.untilLogs('a', 'prompt: [[hold');
  for (const text of ['in doubt', 'kept']) await world.ok(['send', 'a', text]);
  const { id, pid } = await world.session('a');
  process.kill(pid, 'SIGKILL');
  const ended = await world.sandmux(['wait', 'a']);
  assert.is(ended.code, 1);
  assert.match(ended.stderr, 'a has stopped, with 2 queued prompts not delivered');
  assert.match((await world.sandmux(['send', 'a', 'late'])).stderr, 'sandmux restart a');

  const queue = join(world.stateDir, 'files', id, 'prompts');
  const first = join(queue, readdirSync(queue).sort()[0]);
  renameSync(first, `${first}.sent`);
  await world.ok(['restart', 'a']);
  const { warnings } = await world.json(['wait', 'a', '--json']);
  assert.equal(standIn.prompts(), ['[[hold never]]', 'kept']);
  assert.match(world.read(/not sent again. It is kept in (.*)/.exec(warnings.join('\n'))[1]), 'in doubt');
});

test('a custom command goes by activity, and takes prompts as lines', async () => {
  const world = new World();
  await world.ok([
    'new',
    '-n',
    'a',
    'sh',
    '-c',
    'read n; until [ -e go ]; do echo $n; sleep 0.1; done; read n; exit $n',
  ]);
  assert.is(await world.ok(['wait', 'a']), 'idle');
  await world.ok(['send', 'a', 'tick']);
  await world.untilLogs('a', 'tick\ntick\ntick\n');
  assert.is(await world.ok(['wait', 'a', '--for', 'working']), 'working');
  world.write('go', '');
  await world.ok(['send', 'a', '3']);
  assert.is((await world.json(['wait', 'a', '--for', 'stopped,failed', '--json'])).exitCode, 3);
  assert.is(await world.ok(['wait', 'a']), 'failed');
  assert.is((await world.sandmux(['wait', 'a', '--for', 'idle'])).code, 1);
});

test('wrong calls say what is wrong, and start nothing', async () => {
  const { world } = await start();
  const cases = [
    [['send', 'a', ' \n'], 'the prompt is empty'],
    [['send', 'a', '-'], 'NUL', 'text\0'],
    [['send', 'a', '-'], 'larger than 1 MB', 'x'.repeat(1024 * 1024 + 1)],
    [['wait', 'a', '--for', 'done'], 'They are: starting, working'],
    [['wait', 'a', '--timeout', 'soon'], '--timeout'],
    [['new', '--prompt', '\x1b[m', 'claude'], 'the prompt is empty'],
  ];
  for (const [args, message, input] of cases) {
    const { code, stderr } = await world.sandmux(args, { input });
    assert.match(stderr, message);
    assert.is(code, 2);
  }
  assert.is((await world.json(['list', '--json'])).length, 1);
});

test.run();
