import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { httpServer, threeServers, TOKENS } from '../../../../fixtures/mcp/index.ts';
import { assertCallsServers } from '../../../../fixtures/mcp/real-agents.ts';
import { REAL_AGENTS, startModelServer } from '../../../../fixtures/model-server/index.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';

const test = tests('MCP servers with the real agents');

/** The servers are slower to start than the agent, one of them never does, and the profile allows ten processes. */
async function setUp(network: string) {
  const model = await startModelServer();
  const copilot = {
    ...{ COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`, COPILOT_PROVIDER_API_KEY: 'a-fake-key-for-copilot' },
    ...{ COPILOT_MODEL: 'gpt-4.1', COPILOT_OFFLINE: 'true' },
  };
  const world = new World({ realAgents: true, env: { ...model.env, ...copilot, ...TOKENS } });
  world.env.NODE_EXTRA_CA_CERTS = world.write('../ca.pem', await serveInternet(httpServer()));
  const servers = threeServers(world, 'https://files.test/mcp', ['SLOW_MS=4000']);
  const sandbox = `network = "${network}"\nmax_processes = 10\nmcp = ["inside", "outside", "remote", "broken"]\n`;
  world.write(world.settingsFile, `${model.settings}${sandbox}${servers}\n[mcp.broken]\ncommand = "false"\n`);
  return { world, model };
}

for (const agent of [...REAL_AGENTS, 'copilot', 'qwen']) {
  test(`${agent} calls a server inside, one on the host and one by its address in its first turn`, async () => {
    const { world, model } = await setUp(agent === 'claude' ? 'open' : 'restricted');
    await assertCallsServers({ world, model }, agent);
    assert.equal(await world.json(['inbox', '--json']), [
      { session: agent, kind: 'error', detail: 'MCP server broken failed to start: it ended with status 1' },
    ]);

    await world.ok(['stop', agent]);
    // The next session with this home would start a server that is still named there.
    const named = await world.exec(['grep', '-rlE', '/run/sandmux-mcp|files.test/mcp', world.dataDir]);
    assert.equal(
      named.stdout.split('\n').filter((file) => /\.(json|toml)$/.test(file)),
      [],
    );
    assert.is((await world.exec(['grep', '-rl', 'the-real-token', world.home])).stdout, '');
  });
}

test.run();
