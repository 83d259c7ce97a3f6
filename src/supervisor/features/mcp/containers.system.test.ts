import * as assert from 'uvu/assert';
import { engineWorld } from '../../../../fixtures/engines/index.ts';
import { startRegistry } from '../../../../fixtures/engines/registry.ts';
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

test.asRoot('under Docker, an image with no Node reaches servers inside and on the host', async () => {
  const registry = await startRegistry();
  const world = await engineWorld('docker');
  const ask = 'for name in inside outside; do echo "{}" | sh /run/sandmux-mcp/start $name; done';
  const server = `command = "sh"\nargs = ["-c", 'read _; echo "{\\"in\\": \\"$FROM_IMAGE\\"}"; read _']`;
  world.write(
    world.settingsFile,
    `[sandbox]\nruntime = "docker"\nimage = "${registry}/tiny"\nmcp = ["inside", "outside"]
[agents.asker]\ncommand = "sh"\nargs = ["-c", '${ask}; true']\nmcp_env = ["SERVERS={file}"]
[mcp.inside]\n${server}\n[mcp.outside]\n${server}\non_host = true`,
  );
  assert.is(await world.ok(['run', 'asker']), '{"in": "yes"}\n{"in": ""}');
});

test.run();
