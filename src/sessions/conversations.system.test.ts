import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { REAL_AGENTS, startModelServer } from '../../fixtures/model-server/index.ts';
import { findSession } from '../records/list.ts';

const test = tests("the real agents' conversations");
const LONG = Array.from({ length: 150 }, (_, line) => `Line ${line} is **long** enough to fill a page.`).join('\n');

for (const agent of REAL_AGENTS) {
  test(`${agent}: a turn is interrupted, and answer and logs have more than one screen`, async () => {
    const model = await startModelServer();
    const world = new World({ realAgents: true, env: model.env, settings: model.settings });
    const interrupt = async (): Promise<boolean> =>
      (await world.json<{ interrupted: boolean }>(['interrupt', 'a', '--json'])).interrupted;
    await world.ok(['new', '-n', 'a', '--prompt', 'first words', agent]);
    await world.ok(['wait', 'a']);
    assert.is(await world.ok(['answer', 'a']), 'Mock reply 1.');
    assert.is(await interrupt(), false);

    await world.ok(['send', 'a', 'before any answer\n[[hold never]]']);
    await model.untilTurn('before any answer');
    assert.is(await interrupt(), true);
    assert.is((await world.session('a'))?.status, 'idle');

    await world.ok(['send', 'a', '[[run touch begun; sleep 600]]']);
    await until(
      () => world.logs('a'),
      async () => (await world.sh('ls')).includes('begun'),
    );
    const prompt = `go on ${model.script({ run: 'echo hi' }, { say: LONG })}`;
    await world.ok(['send', 'a', prompt]);
    assert.is(await interrupt(), true);
    assert.is(await world.ok(['wait', 'a', '--timeout', '60']), 'idle');
    assert.is(model.turns.at(-1)?.prompt, prompt);

    assert.is(await world.ok(['answer', 'a']), LONG);
    await until('the reply in the state', () => findSession(world.env, 'a').state.reply?.startsWith('Line 0 is long'));
    await world.ok(['stop', 'a']);
    assert.is(await world.ok(['answer', 'a']), LONG);
    assert.match(await world.logs('a'), /> first words[^]*Mock reply 1\.[^]*\w:? +echo hi[^]*Line 0 [^]*Line 149 /);
  });
}

for (const agent of ['copilot', 'qwen', 'pi']) {
  test(`${agent}: answer and logs have more than one screen`, async () => {
    const model = await startModelServer();
    const provider = { COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`, COPILOT_PROVIDER_API_KEY: 'fake-copilot-key' };
    const env = { ...model.env, ...provider, COPILOT_MODEL: 'gpt-4.1', COPILOT_OFFLINE: 'true' };
    const world = new World({ realAgents: true, env, settings: model.settings });
    await world.ok([
      'new',
      '-n',
      'a',
      '--prompt',
      `first words ${model.script({ run: 'echo hi' }, { say: LONG })}`,
      agent,
    ]);
    await until(
      () => world.logs('a'),
      () => findSession(world.env, 'a').state.reply?.startsWith('Line 0 is long'),
    );
    assert.is(await world.ok(['answer', 'a']), LONG);
    assert.match(await world.logs('a'), /first words[^]*echo hi[^]*Line 0 [^]*Line 149 /);
  });
}

test.run();
