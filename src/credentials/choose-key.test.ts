import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../fixtures/harness/index.ts';
import { allInside, planOf, saveSignIn, sessionFiles, userWith } from '../../fixtures/own-agent.ts';
import { agents } from '../agents/table.ts';
import { chooseKey } from './choose-key.ts';
import { variableSource } from './env-files.ts';

const test = tests('which key goes to which address');

const GATEWAY = 'https://gateway.test';
const ENV_FILE = '.config/sandmux/.env';
const PAIRS = [
  ['claude', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'],
  ['codex', 'OPENAI_BASE_URL', 'OPENAI_API_KEY', 'CODEX_API_KEY'],
  ['gemini', 'GOOGLE_GEMINI_BASE_URL', 'GEMINI_API_KEY', 'GEMINI_API_KEY'],
  ['opencode', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_API_KEY', 'ANTHROPIC_API_KEY'],
];
const SIGN_INS = {
  claude: { env: { CLAUDE_CODE_OAUTH_TOKEN: 'personal-sign-in' } },
  codex: { files: { '.codex/auth.json': '{"tokens":"personal-sign-in"}' } },
  gemini: { files: { '.gemini/oauth_creds.json': '{"token":"personal-sign-in"}' } },
  opencode: { files: { '.local/share/opencode/auth.json': '{"anthropic":{"key":"personal-sign-in"}}' } },
};

for (const [agent, url, key, personal] of PAIRS) {
  test(`a gateway of ${agent} gets the key beside it, and no other key or sign-in`, async () => {
    const gateway = { [url]: GATEWAY, [key]: 'of-the-gateway' };
    const inFile = `${url}=${GATEWAY}\n${key}=of-the-gateway\n`;
    for (const world of [
      userWith({ [ENV_FILE]: `${personal}=personal-key\n` }, { env: gateway }),
      userWith({ [ENV_FILE]: inFile }, { env: { [personal]: 'personal-key' } }),
    ]) {
      saveSignIn(world, agent, SIGN_INS[agent]);
      const plan = await planOf(world, agent);
      assert.equal([plan.env[url], plan.env[key]], [GATEWAY, 'of-the-gateway']);
      assert.not.match(allInside(plan), 'personal');
      assert.equal(plan.homePlan.shared, []);
    }
  });

  test(`${agent} says whose key goes to an address that has none`, async () => {
    const world = userWith({ [ENV_FILE]: `${personal}=personal-key\n` }, { env: { [url]: `${GATEWAY}/in-path` } });
    const { env, warnings } = await planOf(world, agent);
    assert.is(env[personal], 'personal-key');
    assert.match(
      warnings.join(),
      `sends ${personal} from ~/${ENV_FILE} to gateway.test, which is set in the environment`,
    );
    assert.not.match(warnings.join(), /personal-key|in-path/);
  });
}

test('a key or a set that is named for the launch goes to the usual address', async () => {
  const world = userWith({}, { env: { ANTHROPIC_BASE_URL: GATEWAY, ANTHROPIC_AUTH_TOKEN: 'of-the-gateway' } });
  saveSignIn(world, 'claude', { ...SIGN_INS.claude, set: 'home' });
  for (const request of [{ credentials: 'home' }, { env: ['ANTHROPIC_API_KEY=personal-key'] }]) {
    const plan = await planOf(world, 'claude', request);
    assert.match(allInside(plan), 'personal');
    assert.not.match(allInside(plan), 'gateway');
    assert.match(plan.warnings.join(), 'does not use gateway.test');
  }
});

test("a gateway's key follows no other address", async () => {
  const env = { ANTHROPIC_BASE_URL: GATEWAY, ANTHROPIC_AUTH_TOKEN: 'of-the-gateway' };
  const given = await planOf(userWith({}, { env }), 'claude', { env: ['ANTHROPIC_BASE_URL=https://other.test'] });
  const project = { 'project/.claude/settings.json': { env: { ANTHROPIC_BASE_URL: 'https://other.test' } } };
  const planted = await planOf(userWith(project, { env }), 'claude');
  for (const plan of [given, planted]) assert.not.match(allInside(plan), 'of-the-gateway');
  assert.equal(planted.homePlan.baseUrls, [], "a project's file opens no host");
});

test("an address whose key comes from a helper gets nobody else's", async () => {
  const settings = { apiKeyHelper: 'print-key', env: { ANTHROPIC_BASE_URL: GATEWAY } };
  const world = userWith({ '.claude/settings.json': settings }, { env: { ANTHROPIC_API_KEY: 'personal-key' } });
  const plan = await planOf(world, 'claude');
  assert.not.match(allInside(plan), 'personal');
  assert.match(plan.warnings.join(), 'Its base URL takes only its own key');
});

test("OpenCode's key does not go to Claude's gateway in the same sandbox", async () => {
  const settings = { env: { ANTHROPIC_BASE_URL: GATEWAY, ANTHROPIC_AUTH_TOKEN: 'of-the-gateway' } };
  const options = { env: { ANTHROPIC_API_KEY: 'personal-key' }, settings: '[sandbox]\nagents = ["opencode"]\n' };
  const { env } = await planOf(userWith({ '.claude/settings.json': settings }, options), 'claude');
  assert.equal([env.ANTHROPIC_BASE_URL, env.ANTHROPIC_API_KEY], [GATEWAY, undefined]);
  assert.equal(JSON.parse(env.OPENCODE_CONFIG_CONTENT).provider.anthropic.options, {
    apiKey: 'personal-key',
    baseURL: 'https://api.anthropic.com/v1',
  });
});

test("Codex keeps a gateway's key out of auth.json, from where it would go to chatgpt.com", async () => {
  const world = userWith({}, { env: { OPENAI_BASE_URL: GATEWAY, OPENAI_API_KEY: 'of-the-gateway' } });
  assert.not.ok('.codex/auth.json' in sessionFiles(await planOf(world, 'codex')));
});

test('on the host, too, a gateway in .env does not get the key of the environment', async () => {
  const inFile = `ANTHROPIC_BASE_URL=${GATEWAY}\nANTHROPIC_AUTH_TOKEN=of-the-gateway\n`;
  const world = userWith({ [ENV_FILE]: inFile }, { env: { ANTHROPIC_API_KEY: 'personal-key' } });
  world.program('claude', 'echo $ANTHROPIC_BASE_URL $ANTHROPIC_AUTH_TOKEN $ANTHROPIC_API_KEY');
  assert.is(await world.ok(['run', '--runtime', 'host', 'claude']), `${GATEWAY} of-the-gateway`);
});

test('however the sources are filled, no pair is split', () => {
  const [provider] = agents.claude.models.providers({ settings: {}, variable: () => undefined });
  const source = fc.record({
    hasUrl: fc.boolean(),
    keys: fc.subarray(provider.keyVariables),
  });
  const signIn = fc.option(fc.record({ title: fc.constant('saved'), isExplicit: fc.boolean() }), { nil: undefined });
  const property = fc.property(fc.array(source, { minLength: 4, maxLength: 4 }), signIn, (shapes, offer) => {
    const sources = shapes.map(({ hasUrl, keys }, index) => {
      const values = Object.fromEntries(keys.map((name) => [name, String(index)]));
      const url = hasUrl ? `https://${index}.test` : undefined;
      return variableSource(String(index), { ...values, ANTHROPIC_BASE_URL: url }, { isExplicit: index === 0 });
    });
    const { key, address, usesSignIn } = chooseKey(provider, sources, offer);
    if (key && shapes[key.value].hasUrl) assert.is(address?.url, `https://${key.value}.test`);
    const from = address?.source.title;
    if (from && shapes[from].keys.length > 0) assert.equal([key?.value, usesSignIn], [from, false]);
  });
  fc.assert(property, seeded(2000));
});

test.run();
