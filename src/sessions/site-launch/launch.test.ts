import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { saveSignIn } from '../../../fixtures/own-agent.ts';
import { loadConfig } from '../../config/load.ts';
import { fromPortable } from '../../config/portable.ts';
import { listProfiles, resolveProfile } from '../../config/profiles.ts';
import { fileContent } from '../../credentials/files.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { planSettings } from '../sites/plan.ts';
import type { Cargo } from './cargo.ts';
import { keepLastLaunch } from './last-launch.ts';
import { packCargo } from './launch.ts';
import { answerTo } from './renew.ts';

const test = tests("a launch's cargo");

const SITE = '\n[sites.big]\nssh = "big"\n';

/** As the site gets it. */
async function cargoOf({ env, project }: World, given: Partial<LaunchRequest> = {}): Promise<Cargo> {
  const request = { command: ['claude'], dir: project, on: 'big', ...given };
  const plan = await planSettings({ request, env, purpose: 'window' }, { env });
  return JSON.parse(JSON.stringify((await packCargo({ plan, request, env, site: 'big' }, { env })).cargo));
}

test('each profile arrives with the settings that it has here', async () => {
  const own =
    '[profiles.own]\nhibernate_after = false\nyolo = false\nsecrets.TOKEN.hosts = ["a.test"]\nmounts = ["data"]';
  const world = new World({ settings: own + SITE });
  const config = loadConfig(world.env);
  for (const { name } of listProfiles(config)) {
    const { settings } = await cargoOf(world, { profile: name, command: ['sh'] });
    const here = resolveProfile(config, name).settings;
    assert.equal(resolveProfile(fromPortable(settings)).settings, { ...here, optional_mounts: [] }, name);
  }
  const { settings } = await cargoOf(world);
  assert.throws(() => fromPortable({ ...settings, changed: { newer: true } }), /too old for the setting newer/);
});

test('what names something of this machine is refused by name', async () => {
  const world = new World({ env: { TOOLS: '/usr/bin', DOCS: 'http://localhost:9000' } });
  const local = `${world.home}/tool`;
  const server = (table: string): string => `[sandbox]\nmcp = ["docs"]\n[mcp.docs]\n${table}`;
  const cases: [settings: string, request: Partial<LaunchRequest>, message: string][] = [
    ['[sandbox]\nmounts = ["~/data"]', {}, 'mounts in the profile default names ~/data'],
    ['[sandbox]\nmounts = ["lib/../../data"]', {}, 'names lib/../../data'],
    ['', { mount: [{ source: '/srv', writable: true }] }, '--mount names /srv:rw'],
    ['', { adopt: 'an-id' }, '--adopt names a conversation'],
    ['', { command: [local] }, `the command names ${local}`],
    ['', { env: ['TOOLS', `MORE=/opt:${local}`] }, `the variable MORE names ${local}`],
    ['[agents.claude]\ncommand = "~/tool"', {}, `agents.claude.command names ${local}`],
    [server('command = "server"\non_host = true'), {}, 'mcp.docs.on_host runs a program'],
    [server(`command = "node"\nargs = ["--file=${local}"]`), {}, `[mcp.docs] names --file=${local}`],
    [server('url = "http://localhost:9000/mcp"'), {}, 'mcp.docs.url names localhost:9000'],
    ['[sandbox]\nhost_ports = [5432]', {}, 'host_ports names localhost:5432'],
    ['[sandbox]\nsecrets.TOKEN.hosts = ["http://127.0.0.1:81"]', {}, 'secrets.TOKEN.hosts names 127.0.0.1:81'],
    ['', { env: ['ANTHROPIC_BASE_URL=http://[::1]:4000'] }, 'base URL names [::1]:4000'],
  ];
  for (const [settings, request, message] of cases) {
    world.write(world.settingsFile, settings + SITE);
    assert.match(await cargoOf(world, request).then(() => 'no error', String), message);
  }
  for (const [command, usual] of [
    ['run', 125],
    ['plan', 2],
  ] as const) {
    const { code, stderr } = await world.sandmux([command, '--on', 'big']);
    assert.equal([code, stderr.includes('--on is only for `sandmux new`')], [usual, true]);
  }
});

test('only the chosen credentials go, and no refresh token', async () => {
  const env = { ANTHROPIC_API_KEY: 'passed-over', OPENAI_API_KEY: 'of-another-agent', SOME_NAME: 'unrelated' };
  const world = new World({ settings: SITE, env });
  const claudeAiOauth = { accessToken: 'the-access-token', refreshToken: 'the-refresh-token' };
  saveSignIn(world, 'claude', { files: { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }) } });
  const readable = (cargo: Cargo): string =>
    JSON.stringify(cargo, (_name, value) => (value?.base64 === undefined ? value : `${fileContent(value)}`));
  const text = readable(await cargoOf(world));
  assert.match(text, 'the-access-token');
  for (const word of ['the-refresh-token', 'SOME_NAME', world.dataDir, ...Object.values(env)])
    assert.not.match(text, word);

  world.write(
    '../.aws/credentials',
    '[default]\naws_access_key_id = own-id\naws_secret_access_key = own-key\n[b]\nx = of-b',
  );
  const cloud = readable(await cargoOf(world, { env: ['CLAUDE_CODE_USE_BEDROCK=1'] }));
  assert.equal([cloud.includes('own-key'), cloud.includes('of-b')], [true, false]);
});

test('a site gets tokens only of a sign-in that it was lent, and names no endpoint of its own', async () => {
  const { env } = new World({ git: false });
  const text = JSON.stringify({ access_token: 'newer', refresh_token: 'kept-here' });
  const providers = [{ hosts: [], tokenUrls: ['localhost:1/token'] }];
  keepLastLaunch(env, 'a', { lacking: [], signIns: [{ path: 'auth.json', text, providers }] });
  const asked = {
    id: 1,
    path: 'auth.json',
    place: ['refresh_token'],
    url: 'localhost:1/token',
    fields: {},
    isJson: true,
  };
  assert.match(
    (await answerTo(asked, 'a', env)).text,
    /^\{"access_token":"newer","refresh_token":"sandmux-withheld-\w+"\}$/,
  );
  const refusal = (change: object, id = 'a'): Promise<string> =>
    answerTo({ ...asked, ...change }, id, env).then(String, String);
  for (const message of [refusal({ url: 'localhost:2/token' }), refusal({ path: 'other.json' }), refusal({}, 'b')])
    assert.match(await message, 'no longer has its sign-in');
});

test.run();
