import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { takeTurn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('groups');
const REPLY = { type: 'assistant', message: { content: [{ type: 'text', text: 'Done.\nAll of it.' }] } };
const names = async (world) => (await world.json(['list', '--json'])).map(({ name }) => name);

test('one task goes to two agents, which are compared, and the other goes only once the pick has landed', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "test ! -e broken"\n' });
  const standIn = installStandIn(world, 'claude', 'codex');
  const task = '[[run echo one > work]]';
  const started = await world.json(['new', '--json', '-w', 'fix', '--each', 'claude, codex', '--prompt', task]);
  assert.equal(
    started.map(({ name, branch, agent, group, task }) => [name, branch, agent, group, task]),
    [
      ['fix-claude', 'fix-claude', 'claude', 'fix', task],
      ['fix-codex', 'fix-codex', 'codex', 'fix', task],
    ],
  );
  await world.ok(['wait', 'fix-claude']);
  await takeTurn(world, 'fix-codex', 'sleep 1; echo two > broken; rm README.md');
  assert.equal(standIn.prompts().filter((prompt) => prompt === task).length, 2);
  await world.ok(['send', 'fix-claude', `[[save ${JSON.stringify(REPLY)} ]]`]);
  await world.ok(['wait', 'fix-claude']);
  await Promise.all(['fix-claude', 'fix-codex'].map((name) => world.sandmux(['check', name])));
  const [claude, codex] = await world.json(['compare', '--json', 'fix']);
  assert.equal([claude.added, claude.removed, codex.added, codex.removed], [1, 0, 2, 1]);
  assert.equal(
    [claude.check, codex.check, claude.answer, codex.answer],
    ['passed', 'failed', 'Done.\nAll of it.', null],
  );
  assert.ok(codex.seconds >= 2);
  assert.match(await world.ok(['compare', 'fix-codex']), /^fix-codex +codex +idle +failed +\+2 -1 +\d+/m);

  const refused = await world.sandmux(['pick', 'fix-codex']);
  assert.is(refused.code, 1);
  assert.match(refused.stderr, /fails the check[^]*Nothing was merged or removed/);
  assert.equal(await names(world), ['fix-claude', 'fix-codex']);

  const picked = await world.json(['pick', '--json', 'fix-claude']);
  assert.equal([picked.outcome, picked.removed], ['merged', ['fix-codex']]);
  assert.is(world.read('work'), 'one\n');
  assert.equal(await names(world), ['fix-claude']);
  assert.not.ok(existsSync(codex.dir));
  assert.match(await world.ok(['pick', '--rm', 'fix-claude']), 'has all of fix-claude already. Removed fix-claude.');
});

test('a group is named after its task, outlasts a restart, and an empty try cannot be picked', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const printed = await world.ok(['new', '--count', '2', '--prompt', 'Fix the login page\r\n', 'claude']);
  assert.is(printed, 'fix-the-login-1\nfix-the-login-2');
  await world.ok(['wait', 'fix-the-login-1']);
  const [{ group, task }] = await world.json(['restart', '--json', 'fix-the-login-1']);
  assert.equal([group, task], ['fix-the-login', 'Fix the login page']);
  await world.ok(['wait', 'fix-the-login-1']);
  assert.match((await world.sandmux(['pick', 'fix-the-login-1'])).stderr, 'has changed nothing, so the others stay');
  assert.is((await names(world)).length, 2);
  assert.match((await world.sandmux(['new', '--count', '2', '-w', group])).stderr, 'already a group named');
  assert.match((await world.sandmux(['compare', 'fix-the-logn'])).stderr, 'Did you mean "fix-the-login"?');
});

test('a mistake in one member starts none', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  await world.sh('git branch old-2');
  for (const [args, advice] of [
    ['--count 0', 'from 1 to 100'],
    ['--each claude,cluade', '"cluade", which is no agent'],
    ['--each claude,claude', 'add --count'],
    ['--each claude codex', 'Separate the agents with commas'],
    ['--count 2 -w old', 'the branch old-2 exists already'],
  ]) {
    const { code, stderr } = await world.sandmux(['new', ...args.split(' ')]);
    assert.match(stderr, advice);
    assert.is(code, 2);
  }
  assert.equal(await names(world), []);
});

test.run();
