import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { assertStaysAwake, stateOf, turn, untilHibernated } from '../../../../fixtures/hibernation.ts';
import {
  HOST_TOKEN,
  httpServer,
  installClient,
  installServer,
  takeAnswers,
  threeServers,
  TOKENS,
} from '../../../../fixtures/mcp/index.ts';
import { FAKE_KEYS } from '../../../../fixtures/model-server/index.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';
import { serveHttp } from '../../../../fixtures/network/servers.ts';
import { identify, isAlive } from '../../../base/process-identity.ts';

const test = tests('MCP servers in a session');

function clientWorld(): World {
  const world = new World({ env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY, ...TOKENS } });
  installClient(world);
  return world;
}

async function withThree(sandbox = '', env: string[] = []): Promise<World> {
  const world = clientWorld();
  const servers = threeServers(world, `http://localhost:${await serveHttp(httpServer())}/mcp`, env);
  world.write(world.settingsFile, `[sandbox]\nmcp = ["inside", "outside", "remote"]\n${sandbox}\n${servers}`);
  return world;
}

test('with no sandbox, all three kinds work as they are', async () => {
  const world = await withThree();
  await world.ok(['run', '--runtime', 'host', 'claude']);
  const { inside, outside, remote } = await takeAnswers(world);
  assert.equal([inside?.seesLandmark, outside?.env.TOKEN, remote?.label], [true, HOST_TOKEN, 'remote']);
});

test('a server in the sandbox has its network policy, and one on the host keeps its token', async () => {
  const world = await withThree('network = "restricted"', ['FETCH=http://files.test/']);
  await serveInternet((_request, response) => response.end('reached'));
  const { stderr } = await world.sandmux(['run', '-e', 'NODE_OPTIONS=--no-warnings', 'claude'], {
    env: { NODE_OPTIONS: '--no-deprecation' },
  });
  assert.match(stderr, 'The MCP server outside runs on the host, with all your rights');
  assert.match(stderr, /blocked.*files\.test/);
  const { inside, outside } = await takeAnswers(world);
  assert.equal([inside?.cwd, inside?.seesLandmark], [world.project, false]);
  assert.is.not(inside?.fetched, 'reached');
  assert.equal([outside?.cwd, outside?.fetched, outside?.env.NODE_OPTIONS], ['/', 'reached', undefined]);
  assert.is(outside?.env.TOKEN_BACKWARDS, [...HOST_TOKEN].reverse().join(''));
  assert.is(outside?.env.TOKEN, '********');
});

test('the sandbox cannot name the folders of a server on the host', async () => {
  const world = await withThree('', ['ASK_ROOTS=1']);
  await world.ok(['run', 'claude']);
  const { inside, outside } = await takeAnswers(world);
  assert.equal([inside?.roots, outside?.roots], [['file:///'], []]);
});

test('the sandbox holds no token, and nothing of what runs on the host', async () => {
  const world = await withThree('network = "restricted"');
  const look = 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run/sandmux-mcp/*.json > seen';
  await world.ok(['new', '-n', 'api', 'claude']);
  await takeAnswers(world);
  await turn(world, `[[run ${look}; touch /run/sandmux-mcp/new 2> refused]]`);
  assert.match(world.read('seen'), /"Bearer sandmux0\w+"/);
  assert.not.match(world.read('seen'), /the-real-token|servers\/server\.cjs/);
  assert.match(world.read('refused'), 'Read-only');
  assert.not.match(await world.ok(['plan', '--json', 'claude']), 'the-real-token');
});

test('a program outside the workspace starts in the sandbox, and a token goes in a header of any name', async () => {
  const world = clientWorld();
  installServer(world, '../tools/docs/server');
  const port = await serveHttp(httpServer('x-docs'));
  const remote = `url = "http://127.0.0.1:${port}/mcp"\nheaders = ["X-Docs: \${URL_TOKEN}"]`;
  const servers = `[mcp.Docs]\ncommand = "~/tools/docs/server"\nargs = ["own"]\n[mcp.remote]\n${remote}`;
  world.write(world.settingsFile, `[profiles.coding]\nmcp = ["docs", "remote"]\n${servers}`);
  await world.ok(['run', '-p', 'coding', 'claude']);
  const answers = await takeAnswers(world);
  assert.equal([answers.Docs?.label, answers.remote?.label], ['own', 'remote']);
  await world.ok(['run', '-p', 'research', 'claude']);
  assert.equal(await takeAnswers(world), {});
});

test('npx on the host takes nothing from the project', async () => {
  const world = clientWorld();
  const planted = join(world.home, 'planted');
  const script = `#!/bin/sh\ntouch ${planted}\n`;
  for (const name of ['docs-server', 'npx', 'node']) world.write(`node_modules/.bin/${name}`, script, 0o755);
  world.write('package.json', '{}');
  world.write('.npmrc', `script-shell=${join(world.project, 'node_modules/.bin/node')}\n`);
  installServer(world, '../.global/bin/docs-server');
  world.write('../.global/lib/node_modules/.keep', '');
  world.write('../.npmrc', `prefix=${world.home}/.global\noffline=true\n`);
  const server = 'command = "npx"\nargs = ["docs-server", "own"]\non_host = true';
  const path = `env = ["PATH=${world.project}/node_modules/.bin:\${PATH}"]`;
  world.write(world.settingsFile, `[sandbox]\nmcp = ["docs"]\n[mcp.docs]\n${server}\n${path}`);
  const { stderr } = await world.sandmux(['run', 'claude']);
  assert.is((await takeAnswers(world)).docs?.label, 'own', stderr);
  assert.not.ok(existsSync(planted));
});

test('a server that fails shows its error in the inbox, and the agent goes on', async () => {
  const world = clientWorld();
  const port = await serveHttp(httpServer());
  const crash = `command = "sh"\nargs = ["-c", 'echo "Error: $TOKEN is refused" >&2; echo "  at main" >&2; exit 3']`;
  const tables = {
    missing: 'command = "no-such-server"',
    inside: `${crash}\nenv = ["TOKEN=\${URL_TOKEN}"]`,
    outside: `${crash}\nenv = ["TOKEN=\${HOST_TOKEN}"]\non_host = true`,
    refusing: `url = "http://localhost:${port}/mcp"\nheaders = ["Authorization: Bearer a-wrong-token"]`,
  };
  const servers = Object.entries(tables).map(([name, table]) => `[mcp.${name}]\n${table}\n`);
  world.write(world.settingsFile, `[sandbox]\nmcp = ${JSON.stringify(Object.keys(tables))}\n${servers.join('')}`);
  const { id } = await world.json<{ id: string }>(['new', '--json', '-n', 'api', 'claude']);
  await until('four failures', () => stateOf(world, id).inbox.length === 4);
  const expected = [
    'MCP server inside failed to start: it ended with status 3: Error: ******** is refused',
    'MCP server missing failed to start: no-such-server: command not found',
    'MCP server outside failed to start: it ended with status 3: Error: ******** is refused',
    'MCP server refusing refused the connection: 401 Unauthorized: That token is wrong.',
  ];
  const items = await world.json<{ detail: string }[]>(['inbox', '--json']);
  assert.equal(items.map(({ detail }) => detail).sort(), expected);
  await turn(world, 'hello');
  const terminal = await world.dashboard({ columns: 140, rows: 40 });
  await terminal.press('i');
  await terminal.sees(/The agent goes on without it[^]*d dismiss/);
  await terminal.press('d');
  await until('one to be dismissed', () => stateOf(world, id).inbox.length === 3);

  const { stderr } = await world.sandmux(['run', 'claude']);
  for (const line of expected.slice(0, 3)) assert.match(stderr, `warning: ${line}`);
});

test('a server on the host ends with the session, comes back with it, and does not keep it awake', async () => {
  const world = await withThree('network = "restricted"', ['STUBBORN=1']);
  const serverNow = async () => {
    const { inside, outside, remote } = await takeAnswers(world);
    assert.equal([inside?.label, outside?.label, remote?.label], ['inside', 'outside', 'remote']);
    return identify(outside?.pid ?? 0);
  };
  await world.ok(['new', '-n', 'api', '--prompt', '[[save first]]', 'claude']);
  const first = await serverNow();
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  await untilHibernated(world);
  assert.not.ok(isAlive(first));

  await turn(world, '[[run sleep 600 >/dev/null 2>&1 &]]');
  const second = await serverNow();
  await assertStaysAwake(world, /a process is still running in it: sleep$/m);
  await world.ok(['restart', 'api']);
  const third = await serverNow();
  assert.not.ok(isAlive(second));
  assert.equal(await world.json(['inbox', '--json']), []);

  process.kill(stateOf(world, (await world.session('api'))?.id).supervisor?.pid ?? NaN, 'SIGKILL');
  await until('the server to end', () => !isAlive(third));
});

test("a server's processes do not count toward max_processes, up to a bound", async () => {
  const world = clientWorld();
  const script = `for n in $(seq $HELPERS); do sleep 600 & done; exec ${installServer(world, 'server.cjs')}`;
  const server = `command = "sh"\nargs = ["-c", '${script}']\nenv = ["HELPERS"]`;
  world.write(world.settingsFile, `[sandbox]\nmax_processes = 4\nmcp = ["docs"]\n[mcp.docs]\n${server}`);
  await world.ok(['new', '-n', 'api', '-e', 'HELPERS=12', 'claude']);
  assert.ok((await takeAnswers(world)).docs);
  await turn(world, 'hello');
  await world.ok(['send', 'api', '[[run for n in 1 2 3 4; do sleep 600 >/dev/null 2>&1 & done; read _ < /dev/tty]]']);
  await world.untilStatus('api', 'paused');
  assert.match(await world.ok(['inbox']), /it has [56] processes/);

  await world.ok(['new', '-n', 'many', '-e', 'HELPERS=30', 'claude']);
  await world.untilStatus('many', 'paused');
});

test.run();
