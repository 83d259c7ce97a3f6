import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { assertStaysAwake, turn } from '../../../../fixtures/hibernation.ts';
import { type ModelServer, REAL_AGENTS, startModelServer, sumOf } from '../../../../fixtures/model-server/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';

const test = tests('hibernating real agents');

async function started(agent: string): Promise<{ world: World; model: ModelServer; window: string }> {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: model.env, settings: model.settings });
  await world.ok(['new', '-n', 'api', agent]);
  await world.ok(['wait', 'api']);
  return { world, model, window: (await world.session('api'))?.window ?? '' };
}

for (const agent of REAL_AGENTS) {
  test(`${agent} wakes in its conversation, by a prompt and by typing, and its tokens count on`, async () => {
    const { world, model, window } = await started(agent);
    await world.ok(['hibernate', 'api']);
    await turn(world, 'one [[run echo hello]]');
    await world.ok(['hibernate', 'api']);
    await windowShows(world, 'api', 'Mock reply 1.');
    await turn(world, 'two');
    await world.ok(['hibernate', 'api']);
    await world.tmux('send-keys', '-t', window, 'three', 'Enter');
    assert.equal((await model.untilTurn('three')).prompts, ['one [[run echo hello]]', 'two', 'three']);
    await until('every token to be counted', async () => {
      const counted = (await world.session('api'))?.usage.outputTokens;
      return counted === sumOf(model.reported).outputTokens;
    });
  });
}

test('Claude stays awake for its own schedule, a stashed prompt and another mode', async () => {
  const { world, model, window } = await started('claude');
  const call = async (name: string, input: object): Promise<string> => {
    const prompt = model.script({ say: '', call: { name, input } });
    await turn(world, prompt);
    return (await model.untilTurn(prompt, 1)).results.join();
  };
  const made = await call('CronCreate', { cron: '0 9 1 1 *', prompt: 'look', recurring: true });
  await assertStaysAwake(world, 'claude has scheduled a wake-up');
  await call('CronDelete', { id: /job (\w+)/.exec(made)?.[1] });
  await world.ok(['hibernate', 'api']);

  await turn(world, 'awake');
  await world.tmux('send-keys', '-t', window, 'draft');
  await windowShows(world, 'api', 'draft');
  await world.tmux('send-keys', '-t', window, 'C-s');
  await assertStaysAwake(world, 'a stashed prompt');
  await world.tmux('send-keys', '-t', window, 'C-s');
  await windowShows(world, 'api', 'draft');
  await world.tmux('send-keys', '-t', window, 'Enter');
  await model.untilTurn('draft');
  await call('ScheduleWakeup', { delaySeconds: 1200, reason: 'to look again', prompt: 'look' });
  await assertStaysAwake(world, 'claude has scheduled a wake-up');
  await world.tmux('send-keys', '-t', window, 'BTab');
  await assertStaysAwake(world, 'another permission mode');
});

test.run();
