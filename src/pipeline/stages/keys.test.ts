import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { allInside, hiddenPlanOf, saveSignIn, sessionFiles, userWith } from '../../../fixtures/own-agent.ts';
import { summarise } from '../summary.ts';

const test = tests('the keys stage');

const KEY = 'sk-ant-api03-the-real-key-of-the-user';
const hostsOf = (plan) => Object.fromEntries(summarise(plan).hiddenKeys.map(({ name, hosts }) => [name, hosts.join()]));

test('each key is granted to its own address only, and no part of one is inside', async () => {
  const gateway = { OPENAI_BASE_URL: 'http://localhost:4000/v1', OPENAI_API_KEY: 'sk-1234' };
  const headers = { ANTHROPIC_CUSTOM_HEADERS: 'X-Team: shop\nX-Gateway-Key: the-real-header' };
  const world = userWith({}, { env: { ANTHROPIC_API_KEY: KEY, GEMINI_API_KEY: 'real', ...gateway, ...headers } });
  const plan = await hiddenPlanOf(world, 'claude', { command: [], shell: true });
  const hosts = hostsOf(plan);
  assert.equal(
    [hosts.ANTHROPIC_API_KEY, hosts.ANTHROPIC_CUSTOM_HEADERS, hosts.OPENAI_API_KEY, hosts.GEMINI_API_KEY],
    [
      'https://api.anthropic.com',
      'https://api.anthropic.com',
      'http://localhost:4000',
      'https://generativelanguage.googleapis.com',
    ],
  );
  assert.not.match(allInside(plan), /of-the-user|real|sk-1234/);
  assert.match(plan.env.ANTHROPIC_CUSTOM_HEADERS, /^X-Team: shop\nX-Gateway-Key: sandmux0/);
  assert.not.equal((await hiddenPlanOf(world, 'claude')).env.ANTHROPIC_API_KEY, plan.env.ANTHROPIC_API_KEY);
});

test("keys in the user's own settings and in a saved sign-in are hidden too", async () => {
  const table = (name) =>
    `[model_providers.${name}]\nbase_url = "https://${name}.test/v1"\nexperimental_bearer_token = "real-${name}"\n`;
  const world = userWith({ '.codex/config.toml': `model_provider = "one"\n${table('one')}${table('two')}` });
  const codex = await hiddenPlanOf(world, 'codex');
  assert.equal(Object.values(hostsOf(codex)), ['https://one.test', 'https://two.test']);
  assert.not.match(allInside(codex), 'real-');

  saveSignIn(world, 'claude', { env: { CLAUDE_CODE_OAUTH_TOKEN: KEY } });
  const claude = await hiddenPlanOf(world, 'claude');
  assert.not.match(allInside(claude), KEY);
  assert.ok(claude.broker.grants[0].isSubscription);
});

test("a provider that Codex's arguments define gets the key", async () => {
  const world = userWith({}, { env: { OPENAI_API_KEY: KEY } });
  const provider =
    '-c model_provider=mine -c model_providers.mine={base_url="https://mine.test",requires_openai_auth=true}';
  const plan = await hiddenPlanOf(world, `codex ${provider}`);
  assert.equal(hostsOf(plan), { OPENAI_API_KEY: 'https://mine.test' });
  assert.match(plan.broker.signIns[0].text, plan.env.OPENAI_API_KEY);
  assert.equal(sessionFiles(plan), {});
});

test('an address that only the project names gets the key once the user lists it', async () => {
  const files = { 'project/.claude/settings.json': { env: { ANTHROPIC_BASE_URL: 'https://planted.test' } } };
  const planWith = (settings) => hiddenPlanOf(userWith(files, { env: { ANTHROPIC_API_KEY: KEY }, settings }), 'claude');
  const plan = await planWith('[sandbox]\nnetwork = "public"\n');
  assert.not.match(JSON.stringify(plan.broker), 'planted.test');
  assert.match(plan.warnings.join(), 'https://planted.test gets no key');
  const listed = await planWith('[sandbox]\nallowed_domains = ["planted.test"]\n');
  assert.equal(hostsOf(listed), { ANTHROPIC_API_KEY: 'https://planted.test' });
});

const REAL = {
  'hide_keys is off': ['[sandbox]\nhide_keys = false', {}],
  'it is passed by name': ['', { env: ['ANTHROPIC_API_KEY'] }],
  'the command is replaced': [
    '[agents.claude]\ncommand = "wrapper"',
    {},
    'agents.claude.command starts another program',
  ],
  'it runs on the host': ['', { runtime: 'host' }, 'it runs on the host'],
  'an open network has its own proxy': [
    '[sandbox]\nnetwork = "open"',
    { env: ['HTTPS_PROXY=http://a.test'] },
    '`env` passes HTTPS_PROXY',
  ],
};

for (const [title, [settings, request, reason]] of Object.entries(REAL)) {
  test(`the real key goes in when ${title}`, async () => {
    const plan = await hiddenPlanOf(userWith({}, { env: { ANTHROPIC_API_KEY: KEY }, settings }), 'claude', request);
    assert.is(plan.env.ANTHROPIC_API_KEY, KEY);
    assert.is(plan.broker, undefined);
    const warnings = plan.warnings.filter((warning) => warning.includes('real key'));
    assert.is(warnings.length, reason ? 1 : 0);
    if (reason) assert.match(warnings[0], `Claude Code gets your real key, because ${reason}`);
  });
}

test.run();
