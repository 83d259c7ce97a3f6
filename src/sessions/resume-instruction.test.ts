import * as assert from 'uvu/assert';
import { tests, until } from '../../fixtures/harness/index.ts';
import { talkingWorld } from '../../fixtures/model-server/talk.ts';

const test = tests('resuming with a changed instruction');

test('Claude takes a changed instruction on resume, and the prompt in its arguments is not repeated', async () => {
  const { world, talk } = await talkingWorld('custom_instruction = "Old rule"');
  await world.ok(['new', '-n', 'a', 'claude', 'first words']);
  await until('the first answer', async () => (await world.logs('a')).includes('Mock reply 1.'));
  await world.ok(['config', 'set', 'sandbox.custom_instruction', 'New rule']);
  await world.ok(['restart', 'a']);
  const { system, prompts } = await talk('a', 'second');
  assert.equal(prompts, ['first words', 'second']);
  assert.equal([system.includes('Old rule'), system.includes('New rule')], [false, true]);
});

test('Codex says that it keeps the old instruction, and --fresh brings the new one', async () => {
  const { world, talk } = await talkingWorld('custom_instruction = "Old rule"');
  await world.ok(['new', '-n', 'a', 'codex']);
  await talk('a', 'first');
  await world.ok(['config', 'set', 'sandbox.custom_instruction', 'New rule']);
  assert.match((await world.sandmux(['restart', 'a'])).stderr, /instruction has changed.*--fresh/);
  assert.not.match((await world.sandmux(['restart', '--fresh', 'a'])).stderr, 'warning');
  const { system, prompts } = await talk('a', 'second');
  assert.equal(prompts, ['second']);
  assert.match(system, 'New rule');
});

test.run();
