import { defaultUrl } from 'registry-url';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { urlTarget } from '../../network/host.ts';
import { Policy } from '../../network/policy.ts';
import { tools } from '../../tools/table.ts';
import { planLaunch } from '../pipeline.ts';

const test = tests('network, limits and tools stages');

function plan(world, request = {}, env = {}) {
  return planLaunch({
    request: { command: ['true'], dir: world.project, ...request },
    env: { ...world.env, ...env },
    purpose: 'preview',
  });
}

function withAgents(settings = '') {
  const world = new World({ settings, git: false });
  for (const name of ['claude', 'codex']) world.program(name, 'true');
  return world;
}

test("@npm comes from the user's environment or file, and never from the project's", () => {
  const world = new World({ git: false });
  const registry = (env) =>
    urlTarget(tools.npm.settings.mainRegistry({ ...world.env, npm_config_globalconfig: '/dev/null', ...env }));
  world.write('.npmrc', 'registry=https://planted.test/\n');
  assert.equal(registry(), urlTarget(defaultUrl));
  world.write('../.npmrc', '\ufeff; Mine\r\nregistry = "https://me:secret@${MIRROR}/npm/"\r\n');
  assert.equal(registry({ MIRROR: 'Mirror.test' }), { host: 'mirror.test', port: 443 });
  assert.equal(registry({ NPM_CONFIG_REGISTRY: 'http://other.test:4873' }), { host: 'other.test', port: 4873 });
  assert.throws(() => registry({ npm_config_registry: 'mirror' }), /npm_config_registry is not an http or https URL/);
});

test("a registry's own port is opened toward it alone, and one on the loopback becomes a host port", async () => {
  const world = new World({ git: false });
  const remote = await plan(world, {}, { npm_config_registry: 'http://mirror.test:4873' });
  assert.ok(remote.network.allowedDomains.includes('mirror.test'));
  assert.equal(
    [remote.network.proxy.endpoints, remote.network.allowedPorts],
    [[{ host: 'mirror.test', port: 4873 }], []],
  );
  const local = { npm_config_registry: 'http://127.0.0.1:4873' };
  const { network } = await plan(world, { profile: 'coding' }, local);
  assert.ok(network.bridgedPorts.includes(4873));
  assert.not(new Policy({ ...network, ...network.proxy }).judge({ host: '127.0.0.1', port: 5432 }).allowed);
  assert.not((await plan(world, { profile: 'batch' }, local)).network.bridgedPorts.includes(4873));
});

test('denied allows an agent its own hosts, and a custom command nothing', async () => {
  const world = withAgents('[sandbox]\nallowed_domains = ["mine.test"]\n');
  const env = { ANTHROPIC_BASE_URL: 'https://gateway.test:8443/v1' };
  const { network } = await plan(world, { profile: 'batch', command: ['claude'] }, env);
  const endpoints = network.proxy.endpoints.map(({ host, port }) => `${host}:${port}`);
  assert.ok(endpoints.includes('api.anthropic.com:443') && endpoints.includes('gateway.test:8443'));
  assert.not(endpoints.includes('api.openai.com:443'));
  assert.equal(network.allowedDomains, []);
  assert.equal((await plan(world, { profile: 'batch' }, env)).network.proxy.endpoints, []);
});

test("the user's proxy and its password stay outside, and their Node options stay in", async () => {
  const world = new World({ git: false });
  const { env } = await plan(
    world,
    { env: ['NODE_OPTIONS=--no-warnings'] },
    { HTTPS_PROXY: 'http://me:secret@proxy.test' },
  );
  assert.match(env.HTTPS_PROXY, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.match(env.NODE_OPTIONS, /^--no-warnings --require /);
  assert.not.match(JSON.stringify(env), 'secret');
});

test('what a launch will not enforce is a warning', async () => {
  const world = withAgents('[sandbox]\ndenied_domains = ["*.anthropic.com"]\n');
  const warnings = async (request, env) => (await plan(world, request, env)).warnings.join('\n');
  assert.match(await warnings({ command: ['claude'] }), 'denied_domains blocks api.anthropic.com');
  assert.match(await warnings({ profile: 'research' }), 'denied_domains is not enforced');
  assert.match(await warnings({}, { HTTPS_PROXY: 'socks5://proxy.test' }), 'HTTPS_PROXY is not an http or https proxy');
  const onHost = await warnings({ profile: 'review', runtime: 'host', command: ['claude'] });
  assert.match(onHost, /limits of profile review are not enforced on the host\n.*disallowed_tools is not applied/);
});

test("tools are taken away before the user's own arguments", async () => {
  const { argv } = await plan(withAgents(), { profile: 'review', command: ['claude', '--', 'text'] });
  assert.ok(argv.slice(0, -2).includes('--disallowedTools=Write,Edit,WebSearch'));
});

test.run();
