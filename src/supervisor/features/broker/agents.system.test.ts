import * as assert from 'uvu/assert';
import { engineWorld, runtimeOf } from '../../../../fixtures/engines/index.ts';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { FAKE_KEYS, REAL_AGENTS, startModelServer } from '../../../../fixtures/model-server/index.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';
import { serveProviders } from '../../../../fixtures/sign-in-server/providers.ts';
import { searchSandboxes } from '../../../../fixtures/sign-in-server/search.ts';

const test = tests('real agents with hidden keys');

const KEYS = Object.values(FAKE_KEYS);
const ARGS = { opencode: ['--model', 'anthropic/claude-sonnet-4-5'] };
const CONTAINERS = { claude: 'rootless-podman', codex: 'docker', gemini: 'podman', opencode: 'docker' };

async function takeTurn(world, model, launch) {
  const prompt = model.script({ run: 'echo done > made' }, { say: 'all finished' });
  await world.ok(['new', '-n', 'a', '--prompt', prompt, ...launch]);
  assert.is(await world.ok(['wait', 'a', '--timeout', '180']), 'idle');
  await world.untilLogs('a', 'all finished');
  assert.is(world.read('made'), 'done\n');
}

for (const agent of REAL_AGENTS) {
  for (const kind of ['bwrap', CONTAINERS[agent]]) {
    test.asRoot(`${agent} uses a tool under ${kind}, and its sandbox holds no key`, async () => {
      const options = { env: FAKE_KEYS, realAgents: kind === 'bwrap' };
      const world = kind === 'bwrap' ? new World(options) : await engineWorld(kind, options);
      const { model, refused } = await serveProviders(world);
      const runtime = kind === 'bwrap' ? kind : runtimeOf(kind);
      await takeTurn(world, model, ['--runtime', runtime, agent, ...(ARGS[agent] ?? [])]);
      assert.equal(refused, []);
      const [placeholders, ...keys] = await searchSandboxes(['sandmux0', ...KEYS.map((key) => key.slice(-20))]);
      assert.equal(keys.flat(), []);
      assert.ok(placeholders.includes('variables') && placeholders.includes('memory'), `${placeholders}`);
    });
  }

  test.asRoot(`${agent} reaches a base URL on loopback from an open network`, async () => {
    const model = await startModelServer();
    const world = new World({ realAgents: true, env: model.env, settings: `${model.settings}network = "open"\n` });
    await takeTurn(world, model, [agent]);
    assert.match(JSON.stringify(model.turns[0].headers), 'key-for-tests');
    assert.equal(await searchSandboxes(['key-for-tests']), [[]]);
  });
}

test.asRoot('gh is signed in with a lent token', async () => {
  const world = new World({
    env: { GH_TOKEN: 'ghp_the-real-token' },
    settings: '[sandbox.secrets.GH_TOKEN]\nhosts = ["api.github.com"]\n',
  });
  const certificate = await serveInternet(({ headers }, response) => {
    response.end(JSON.stringify({ login: headers.authorization === 'token ghp_the-real-token' ? 'me' : 'nobody' }));
  });
  const env = { SSL_CERT_FILE: world.write('../company.pem', certificate) };
  const output = await world.ok(['run', 'sh', '-ec', 'gh api user --jq .login; gh auth token'], { env });
  assert.match(output, /^me\nghp_sandmux0\w+$/);
});

test.asRoot('the same search finds the key where it is not hidden', async () => {
  const world = new World({ realAgents: true, env: FAKE_KEYS, settings: '[sandbox]\nhide_keys = false\n' });
  const { model } = await serveProviders(world);
  await takeTurn(world, model, ['claude']);
  assert.equal(await searchSandboxes([FAKE_KEYS.ANTHROPIC_API_KEY.slice(-20)]), [['files', 'memory', 'variables']]);
});

test.run();
