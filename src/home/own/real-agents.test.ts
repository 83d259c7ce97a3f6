import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { FAKE_KEYS, startModelServer } from '../../../fixtures/model-server/index.ts';
import { saveSignIn, userWith } from '../../../fixtures/own-agent.ts';

const test = tests("the real agents with the user's own settings");

async function firstTurn(files, env, ...command) {
  const model = await startModelServer();
  const world = userWith(files(model.url), { realAgents: true, env: env(model.url) });
  saveSignIn(world, 'claude', { env: { CLAUDE_CODE_OAUTH_TOKEN: 'personal-sign-in' } });
  await world.ok(['run', ...command, 'Hello']);
  return model.untilTurn('Hello');
}

test("Claude has its imports, lacks a denied tool, and sends the gateway only that one's token", async () => {
  const files = (url) => ({
    '.claude/CLAUDE.md': '@style.md\n\n@~/notes/team.md\n',
    '.claude/style.md': 'rule-beside-it',
    'notes/team.md': 'rule-in-the-home',
    '.claude/settings.json': {
      permissions: { deny: ['Write'] },
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: 'of-the-gateway' },
    },
  });
  const { body, tools, headers } = await firstTurn(
    files,
    () => ({ ANTHROPIC_API_KEY: 'personal-key' }),
    'claude',
    '-p',
  );
  assert.equal(body.match(/rule-(beside-it|in-the-home)/g), ['rule-beside-it', 'rule-in-the-home']);
  assert.equal([tools.includes('Edit'), tools.includes('Write')], [true, false]);
  assert.is(headers.authorization, 'Bearer of-the-gateway');
  assert.not.match(JSON.stringify(headers), 'personal');
});

test("the user's hook refuses Claude's command, also under yolo", async () => {
  const model = await startModelServer();
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: '~/.claude/hooks/guard' }] }] };
  const env = { ...FAKE_KEYS, ANTHROPIC_BASE_URL: model.url };
  const world = userWith({ '.claude/settings.json': { hooks } }, { realAgents: true, env });
  world.write('../.claude/hooks/guard', '#!/bin/sh\necho refused-by-the-guard >&2; exit 2', 0o755);
  await world.ok(['run', 'claude', '-p', `Hello ${model.script({ run: 'echo ran' })}`]);
  assert.match((await model.untilTurn('Hello', 1)).results[0], 'refused-by-the-guard');
});

test('Codex has its model with its provider, and no web search', async () => {
  const files = (url) => ({
    '.codex/config.toml': `model = "mine"\nmodel_provider = "p"\nweb_search = "disabled"
      [model_providers.p]\nname = "P"\nbase_url = "${url}/v1"\nenv_key = "P_KEY"`,
  });
  const env = () => ({ ...FAKE_KEYS, P_KEY: 'of-the-provider' });
  const { body, headers } = await firstTurn(files, env, 'codex', 'exec', '--skip-git-repo-check');
  assert.equal([JSON.parse(body).model, headers.authorization], ['mine', 'Bearer of-the-provider']);
  assert.not.match(body, '"web_search"');
});

test('Gemini has its imports, and lacks the tools that its settings and policies deny', async () => {
  const files = () => ({
    '.gemini/GEMINI.md': '@./style.md',
    '.gemini/style.md': 'rule-beside-it',
    '.gemini/settings.json': { tools: { exclude: ['write_file'] } },
    '.gemini/policies/mine.toml': '[[rule]]\ntoolName = "replace"\ndecision = "deny"\npriority = 100\n',
  });
  const { body, tools } = await firstTurn(
    files,
    (url) => ({ ...FAKE_KEYS, GOOGLE_GEMINI_BASE_URL: url }),
    'gemini',
    '-p',
  );
  assert.match(body, 'rule-beside-it');
  assert.equal(
    tools.filter((name) => /^(write_file|replace|read_file)$/.test(name)),
    ['read_file'],
  );
});

test('OpenCode offers only the enabled providers, also with a key for another', async () => {
  const files = { '.config/opencode/opencode.json': { enabled_providers: ['openai'] } };
  const world = userWith(files, { realAgents: true, env: FAKE_KEYS });
  const offered = await world.ok(['run', '-e', 'ANTHROPIC_API_KEY=any', 'opencode', 'models']);
  assert.equal([...new Set(offered.match(/^[\w-]+(?=\/)/gm))], ['openai']);
});

test.run();
