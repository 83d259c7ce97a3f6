import * as assert from 'uvu/assert';
import { containersOf, ENGINE_KINDS, engineWorld, runtimeOf } from '../../../../fixtures/engines/index.ts';
import { tests } from '../../../../fixtures/harness/index.ts';
import { assertStaysAwake, turn } from '../../../../fixtures/hibernation.ts';
import { startModelServer } from '../../../../fixtures/model-server/index.ts';

const test = tests('hibernation in containers');

for (const kind of ENGINE_KINDS) {
  test.asRoot(`${kind} keeps no container, and Claude wakes with its conversation and its /tmp`, async () => {
    const model = await startModelServer();
    const world = await engineWorld(kind, { env: model.env, settings: model.settings });
    await world.ok(['new', '-n', 'api', '--runtime', runtimeOf(kind), 'claude']);
    const first = 'one [[run echo kept > /tmp/file]]';
    await turn(world, first);
    await world.ok(['shell', 'api', 'sh', '-c', 'setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $! > /tmp/pid']);
    await assertStaysAwake(world, /a process is still running in it: sleep\n/);
    await world.ok(['shell', 'api', 'sh', '-c', 'kill $(cat /tmp/pid)']);
    await world.ok(['hibernate', 'api']);
    assert.equal(await containersOf(world, kind), []);

    const second = 'two [[run cat /tmp/file]]';
    await turn(world, second);
    const { prompts, results } = await model.untilTurn(second, 1);
    assert.equal([prompts, results], [[first, second], ['kept']]);
  });
}

test.run();
