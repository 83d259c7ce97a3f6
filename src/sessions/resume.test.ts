import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';

const test = tests('resuming the real agents');

async function setUp(settings = '') {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: model.env, settings: model.settings + settings });
  const talk = async (name, text) => {
    await world.ok(['send', name, text]);
    const { code, stdout } = await world.sandmux(['wait', name, '--timeout', '120']);
    assert.equal([code, stdout], [0, 'idle\n'], await world.logs(name));
    return model.turns.findLast(({ prompt }) => prompt === text);
  };
  return { world, talk };
}

const SIDE_BY_SIDE = { claude: ['a', 'b', 'c'], codex: ['a', 'b', 'c'], gemini: ['a', 'b'], opencode: ['a', 'b'] };

for (const [agent, names] of Object.entries(SIDE_BY_SIDE)) {
  test(`${names.length} sessions of ${agent} in one directory get their own histories after tmux is killed`, async () => {
    const { world, talk } = await setUp();
    for (const name of names) await world.ok(['new', '-n', name, agent]);
    await Promise.all(names.map((name) => talk(name, `I am ${name}`)));
    process.kill(Number(await world.tmux('display-message', '-p', '#{pid}')), 'SIGKILL');
    for (const name of names) await world.untilStatus(name, 'stopped');
    assert.not.match((await world.sandmux(['restart', '--all'])).stderr, 'afresh');
    const turns = await Promise.all(names.map((name) => talk(name, `who is ${name}`)));
    assert.equal(
      turns.map((turn) => turn?.prompts),
      names.map((name) => [`I am ${name}`, `who is ${name}`]),
    );
  });
}

for (const agent of ['claude', 'codex', 'gemini']) {
  test(`${agent} is followed into the conversation that /clear begins`, async () => {
    const { world, talk } = await setUp();
    await world.ok(['new', '-n', 'a', agent]);
    for (const text of ['before', '/clear', 'after']) await talk('a', text);
    await world.ok(['restart', 'a']);
    assert.equal((await talk('a', 'again')).prompts, ['after', 'again']);
  });
}

test('Claude takes a changed instruction on resume, and the prompt in its arguments is not repeated', async () => {
  const { world, talk } = await setUp('custom_instruction = "Old rule"');
  await world.ok(['new', '-n', 'a', 'claude', 'first words']);
  await until('the first answer', async () => (await world.logs('a')).includes('Mock reply 1.'));
  await world.ok(['config', 'set', 'sandbox.custom_instruction', 'New rule']);
  await world.ok(['restart', 'a']);
  const { system, prompts } = await talk('a', 'second');
  assert.equal(prompts, ['first words', 'second']);
  assert.equal([system.includes('Old rule'), system.includes('New rule')], [false, true]);
});

test('Codex says that it keeps the old instruction, and --fresh brings the new one', async () => {
  const { world, talk } = await setUp('custom_instruction = "Old rule"');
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
