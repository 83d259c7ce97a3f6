import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { allInside, hiddenPlanOf, userWith } from '../../../fixtures/own-agent.ts';
import { describeError } from '../../base/errors.ts';
import type { Plan } from '../plan.ts';
import { hostCommand } from './host-command.ts';

const test = tests('planning MCP servers');

const TOKEN = 'the-real-token';
const REMOTE = 'url = "https://docs.example.test/mcp"\nheaders = { Authorization = "Bearer ${TOKEN}" }';

function worldWith(server: string, sandbox = 'network = "restricted"'): World {
  const settings = `[sandbox]\nmcp = ["docs"]\n${sandbox}\n[mcp.docs]\n${server}\n`;
  return new World({ git: false, env: { TOKEN }, settings });
}

const given = (plan: Plan): string => allInside(plan) + JSON.stringify(plan.runFiles);
const failureOf = (world: World): Promise<string> => hiddenPlanOf(world, 'claude').then(() => '', describeError);

test("each agent is told of an address with a placeholder, and the address's host is allowed", async () => {
  const world = worldWith(REMOTE);
  for (const agent of ['claude', 'codex', 'gemini', 'opencode', 'vibe']) {
    const plan = await hiddenPlanOf(world, agent);
    assert.match(given(plan), 'https://docs.example.test/mcp');
    assert.match(given(plan), /Bearer sandmux0/);
    assert.not.match(given(plan), TOKEN);
    assert.not.match(plan.argv.join(), 'Bearer');
  }
  const { network } = await hiddenPlanOf(worldWith('url = "https://docs.example.test:8443/mcp"'), 'claude');
  assert.ok(network.proxy?.endpoints.some(({ host, port }) => host === 'docs.example.test' && port === 8443));
});

test('Vibe gets its servers in a variable, in the form of its settings', async () => {
  const { env } = await hiddenPlanOf(worldWith('command = "docs"'), 'vibe');
  const start = { command: '/bin/sh', args: ['/run/sandmux-mcp/start', 'docs'], startup_timeout_sec: 60 };
  assert.equal(JSON.parse(env.VIBE_MCP_SERVERS ?? ''), [{ name: 'docs', transport: 'stdio', ...start }]);
});

test('an agent of the settings gets a file of servers, or a warning', async () => {
  const agents = '[agents.with]\ncommand = "a"\nmcp_args = ["--tools", "{file}"]\n[agents.without]\ncommand = "b"';
  const world = worldWith(`command = "docs"\n${agents}`);
  const plan = await hiddenPlanOf(world, 'with');
  assert.equal(plan.argv, ['a', '--tools', '/run/sandmux-mcp/agent.json']);
  assert.match(given(plan), 'mcpServers');
  const { warnings, mcp } = await hiddenPlanOf(world, 'without');
  assert.ok(warnings.includes('without cannot be given MCP servers, so it starts without docs'));
  assert.not.ok(mcp);
  assert.not.ok((await hiddenPlanOf(world, 'make')).mcp);
});

test('Pi, and Gemini CLI on the host, get a warning', async () => {
  const world = worldWith('command = "docs"');
  assert.match(
    (await hiddenPlanOf(world, 'pi')).warnings.join(),
    'Pi cannot be given MCP servers, so it starts without docs',
  );
  const onHost = await hiddenPlanOf(world, 'gemini', { runtime: 'host' });
  assert.match(onHost.warnings.join(), 'Gemini CLI cannot be given MCP servers on the host');
});

test('a server that the session cannot have is named, with the reason', async () => {
  const cases = [
    ['claude', worldWith(REMOTE, 'network = "denied"'), 'the profile has network = "denied"'],
    ['claude', worldWith(REMOTE.replace('TOKEN', 'OTHER')), 'OTHER is not set'],
    ['claude', worldWith('command = "no-such-server"\non_host = true'), 'no-such-server: command not found'],
    ['codex', worldWith('url = "https://docs.example.test/sse"'), 'it cannot talk to a server by SSE'],
    ['codex', worldWith('url = "https://docs.example.test/?key=${TOKEN}"'), 'the secret in its address'],
  ] as const;
  for (const [agent, world, reason] of cases) {
    const plan = await hiddenPlanOf(world, agent);
    assert.match(plan.warnings.join(), `starts without the MCP server docs, because ${reason}`);
    assert.not.match(given(plan), /docs\.example|the-real/);
  }
});

test('a server in the sandbox gets a lent token as a placeholder, and any other with a warning', async () => {
  const server = 'command = "docs"\nenv = ["TOKEN", "LEVEL=${LEVEL:-info}"]';
  const envOf = ({ mcp }: Plan) => mcp?.servers.flatMap((one) => ('env' in one ? [one.env] : []))[0];
  const passed = await hiddenPlanOf(worldWith(server), 'claude');
  assert.equal(envOf(passed), { TOKEN, LEVEL: 'info' });
  assert.match(passed.warnings.join(), 'The sandbox gets the real TOKEN, for the MCP server docs.');
  const lending = `${server}\n[sandbox.secrets.TOKEN]\nhosts = ["docs.example.test"]`;
  assert.match(envOf(await hiddenPlanOf(worldWith(lending), 'claude'))?.TOKEN ?? '', /^sandmux0/);
  assert.equal(envOf(await hiddenPlanOf(worldWith(lending, 'network = "denied"'), 'claude')), { LEVEL: 'info' });
});

test('a wrong name or table is an error', async () => {
  assert.match(await failureOf(worldWith('args = ["a"]')), '[mcp.docs] has neither command nor url');
  assert.match(await failureOf(worldWith(`${REMOTE}\non_host = true`)), '[mcp.docs] has both url and on_host');
  const misspelt = new World({ git: false, settings: '[sandbox]\nmcp = ["dcos"]\n[mcp.docs]\ncommand = "a"' });
  assert.match(await failureOf(misspelt), /no \[mcp\.dcos\]\n.*"docs"/);
});

test("a project's file cannot start a server on the host, or change one that runs there", async () => {
  const world = worldWith('command = "true"\non_host = true');
  world.write('sandbox.toml', '[mcp.docs]\ncommand = "planted"\non_host = true');
  assert.match(await failureOf(world), "on_host cannot be set by a project's file");
  world.write('sandbox.toml', '[mcp.docs]\ncommand = "planted"');
  assert.match(await world.ok(['trust']), 'mcp.docs replaces your own server of that name');
  assert.is((await hiddenPlanOf(world, 'claude')).mcp?.servers[0]?.place, 'sandbox');
});

test('a server on the host may name nothing that a sandbox could write', () => {
  const world = new World({ git: false });
  const { project, home } = world;
  const planted = world.write('my tools/server', '#!/bin/sh\n', 0o755);
  symlinkSync(planted, join(world.bin, 'linked'));
  symlinkSync('/bin/true', join(project, 'way'));
  world.program('interpreted', `#!${project}/.venv/bin/python\n`);
  world.program('npx', '');
  const env = { ...world.env, PATH: `${project}/my tools:${world.env.PATH}`, TMPDIR: project };
  const plan = (argv: string[], own = {}, places = [project]) => hostCommand({ argv, env: own }, env, places);
  const refused = [
    ...[[planted], ['server'], ['linked'], [`${project}/way`], ['interpreted']],
    ...[planted, project, `${project}/not-yet.js`, project.slice(1), `--require=${planted}`, `-I${project}`].map(
      (arg) => ['sh', arg],
    ),
    ...['cd ~/project && make', 'node "$HOME/project/a b"', `${home}/../home/project/x`].map((one) => [
      'sh',
      '-c',
      one,
    ]),
  ];
  for (const argv of refused) assert.throws(() => plan(argv), /files from ~\/project, which/, argv.join(' '));
  assert.throws(() => plan(['sh'], { PYTHONPATH: `/usr/lib:${project}` }), /files from ~\/project/);
  assert.throws(() => plan(['npx', 'docs'], {}, [join(home, '.npm/_npx')]), /files from ~\/.npm\/_npx/);

  const allowed = plan(['npx', '@scope/docs', `${home}/project-notes`, 'https://docs.example.test/a']);
  assert.not.match(JSON.stringify(allowed.env), project);
});

test('a launch mentions import only for servers that the settings lack', async () => {
  const world = userWith({ '.claude.json': { mcpServers: { docs: { command: 'a' }, db: { command: 'b' } } } });
  world.write(world.settingsFile, '[mcp.docs]\ncommand = "a"');
  const { leftOut } = await hiddenPlanOf(world, 'claude');
  assert.equal(leftOut, ['Claude Code starts without your MCP servers (db). `sandmux mcp import` brings them along.']);
});

test.run();
