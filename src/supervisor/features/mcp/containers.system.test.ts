import { engineWorld } from '../../../../fixtures/engines/index.ts';
import { tests } from '../../../../fixtures/harness/index.ts';
import { httpServer, threeServers, TOKENS } from '../../../../fixtures/mcp/index.ts';
import { assertCallsServers } from '../../../../fixtures/mcp/real-agents.ts';
import { startModelServer } from '../../../../fixtures/model-server/index.ts';
import { serveHttp } from '../../../../fixtures/network/servers.ts';

const test = tests('MCP servers in a container');

test.asRoot('Codex under rootless Podman calls a server inside, one on the host and one by its address', async () => {
  const model = await startModelServer();
  const world = await engineWorld('rootless-podman', { env: { ...model.env, ...TOKENS } });
  const servers = threeServers(world, `http://localhost:${await serveHttp(httpServer())}/mcp`);
  const sandbox = 'network = "restricted"\nmcp = ["inside", "outside", "remote"]\n';
  world.write(world.settingsFile, model.settings + sandbox + servers);
  await assertCallsServers({ world, model }, 'codex', ['--runtime', 'podman']);
});

test.run();
