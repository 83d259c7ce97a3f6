import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { FAKE_KEYS, startModelServer } from '../../fixtures/model-server/index.ts';
import { commandLinesHolding, filesHolding } from '../../fixtures/sign-in-server/search.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('the first start');

const TOKEN = 'sk-ant-oat01-fake-long-lived-token-for-tests';
// Claude keeps the end of a key that it has approved.
const SECRETS = [...Object.values(FAKE_KEYS), TOKEN].map((secret) => secret.slice(-20));

const CASES = {
  claude: { ready: 'bypass permissions on', header: ['x-api-key', FAKE_KEYS.ANTHROPIC_API_KEY] },
  'claude with a token': {
    ready: 'bypass permissions on',
    header: ['authorization', `Bearer ${TOKEN}`],
    env: { CLAUDE_CODE_OAUTH_TOKEN: TOKEN },
  },
  codex: { ready: /› Ask Codex[^]*project/, header: ['authorization', `Bearer ${FAKE_KEYS.OPENAI_API_KEY}`] },
  gemini: { ready: 'Type your message', header: ['x-goog-api-key', FAKE_KEYS.GEMINI_API_KEY] },
  opencode: {
    ready: 'Ask anything',
    header: ['x-api-key', FAKE_KEYS.ANTHROPIC_API_KEY],
    args: ['--model', 'anthropic/claude-sonnet-4-5'],
  },
};

/** With no host allowed, whatever an agent calls by itself would show in the inbox. */
const NO_HOSTS = 'default_profile = "bare"\n[profiles.bare]\n';

const OWN_FILES = {
  '.claude/CLAUDE.md': 'Prefer short names.',
  '.claude/settings.json': '{"theme":"light"}',
  '.claude.json': '{"theme":"light"}',
  '.codex/AGENTS.md': 'Prefer short names.',
  '.codex/config.toml': 'model_reasoning_effort = "low"',
  '.gemini/GEMINI.md': 'Prefer short names.',
  '.gemini/settings.json': '{"ui":{"theme":"GitHub"}}',
  '.config/opencode/AGENTS.md': 'Prefer short names.',
  '.local/share/opencode/auth.json': '{}',
};
const FINGERPRINT =
  'cd; find .claude* .codex .gemini .config/opencode .local/share/opencode -printf "%p %s %C@\\n" -type f -exec sha256sum {} +';

for (const [title, { ready, header, env, args = [] }] of Object.entries(CASES)) {
  test(`${title} starts at its prompt, works unasked, and leaves no secret`, async () => {
    const model = await startModelServer();
    const urls = {
      ANTHROPIC_BASE_URL: model.url,
      OPENAI_BASE_URL: `${model.url}/v1`,
      GOOGLE_GEMINI_BASE_URL: model.url,
    };
    const world = new World({ realAgents: true, settings: NO_HOSTS, env: { ...FAKE_KEYS, ...urls, ...env } });
    for (const [path, text] of Object.entries(OWN_FILES)) world.write(join(world.home, path), text);
    const before = await world.sh(FINGERPRINT);

    await world.ok(['new', '-n', 'a', title.split(' ')[0], ...args]);
    const terminal = await world.terminal(['sandmux', 'attach', 'a'], { columns: 120, rows: 40 });
    // OpenCode alone takes ten seconds of processor time to start.
    await until(
      () => terminal.screen(),
      async () => (await terminal.screen()).match(ready),
      180_000,
    );
    const prompt = model.script(
      { run: 'echo ran > ran.txt' },
      { write: join(world.project, 'new.txt'), content: 'new' },
    );
    await world.ok(['send', 'a', `Do ${prompt}`]);
    await terminal.sees('Mock reply');

    assert.equal([world.read('ran.txt').trim(), world.read('new.txt').trim()], ['ran', 'new']);
    const turn = await model.untilTurn(prompt, 2);
    assert.is(turn.headers[header[0]], header[1]);
    for (const text of ['bubblewrap sandbox', 'git repository is read-only', 'network is restricted', 'short names']) {
      assert.ok(turn.body.includes(text), `the request lacks "${text}"`);
    }
    assert.equal(await world.json(['inbox', '--json']), []);
    assert.equal(commandLinesHolding(SECRETS), []);
    assert.equal(filesHolding(world.home, SECRETS), []);
    assert.not.equal(filesHolding(world.dataDir, [prompt]), [], 'the conversation is on the disk already');

    await world.ok(['stop', 'a']);
    assert.equal(filesHolding(world.root, SECRETS), []);
    assert.is(await world.sh(FINGERPRINT), before);
  });
}

test("Claude does not take another session's start for a crash of its own", async () => {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: { ...FAKE_KEYS, ANTHROPIC_BASE_URL: model.url } });
  for (const name of ['a', 'b']) {
    await world.ok(['new', '-n', name, '--prompt', 'Hello', 'claude']);
    await world.ok(['wait', name]);
    const logs = await world.ok(['logs', name]);
    assert.match(logs, 'Mock reply');
    assert.not.match(logs, 'fullscreen renderer');
    assert.equal(filesHolding(world.dataDir, ['fullscreenBootPending']), []);
  }
});

test('the stand-in for Vibe gets a placeholder, its switch, its settings and the notices', async () => {
  const world = new World({ env: { MISTRAL_API_KEY: 'fake-mistral-key' } });
  const standIn = installStandIn(world, 'vibe');
  await world.ok(['new', '-n', 'a', 'vibe']);
  await world.ok(['send', 'a', '[[run (echo $MISTRAL_API_KEY; cat ~/.vibe/AGENTS.md ~/.vibe/*.toml) > seen]]']);
  await world.untilLogs('a', 'turn done');
  assert.not.match(world.read('seen'), 'fake-mistral-key');
  for (const text of [/^sandmux0/, '<sandbox-bwrap>', 'enable_telemetry = false', world.project]) {
    assert.match(world.read('seen'), text);
  }
  assert.match(standIn.events('start')[0].args.join(' '), '--agent auto-approve');
});

test.run();
