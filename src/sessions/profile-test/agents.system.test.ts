import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { startModelServer } from '../../../fixtures/model-server/index.ts';

const test = tests('real agents under each profile');

const PROFILES = ['default', 'coding', 'research', 'batch', 'deploy', 'review'];
const DENIED = ['batch', 'review'];

for (const agent of ['claude', 'codex']) {
  for (const profile of PROFILES) {
    test(`${agent} completes a turn under ${profile}`, async () => {
      const model = await startModelServer();
      // No host port is set: the base URL on the loopback has to imply it.
      const settings = model.settings.slice(0, model.settings.indexOf('[sandbox]'));
      const world = new World({ realAgents: true, env: model.env, settings });
      await world.ok(['new', '-n', 'api', '-p', profile, '--prompt', 'Go. [[run echo ran-$((6*7))]]', agent]);
      await world.untilLogs('api', 'Mock reply 1.');
      const { results, tools, body } = await model.untilTurn('Go.', 1);
      assert.match(results.join(), 'ran-42');
      if (agent === 'claude') {
        assert.is(tools.includes('Write') || tools.includes('Edit'), profile !== 'review');
        // Tools that load on demand are listed in the text, one a line.
        assert.is(/\\nWebSearch\\/.test(JSON.stringify(body)), !DENIED.includes(profile));
      }
      assert.equal(await world.json(['inbox', '--json']), []);
      await world.ok(['stop', 'api']);
    });
  }
}

test.run();
