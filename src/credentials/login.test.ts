import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';
import { planOf, saveSignIn } from '../../fixtures/own-agent.ts';
import { DEVICE_CODE } from '../../fixtures/sign-in-server/answers.ts';
import { startSignInServer } from '../../fixtures/sign-in-server/index.ts';
import { commandLinesHolding, filesHolding } from '../../fixtures/sign-in-server/search.ts';

const test = tests('signing the real agents in');

async function setUp() {
  const world = new World({ realAgents: true });
  const model = await startModelServer();
  const server = await startSignInServer(world, model);
  world.write(world.settingsFile, server.settings);
  return { world, model, server, tokens: server.tokens };
}

function assertSavedOnlyIn(world, path, tokens) {
  const store = join(world.dataDir, 'credentials', path);
  assert.equal(filesHolding(world.root, tokens.issued), [store]);
  assert.is(statSync(store).mode & 0o777, 0o600);
}

async function enter(terminal, text) {
  await terminal.type(text);
  await terminal.sees(text.slice(-4));
  await terminal.press('Enter');
}

test("login saves Claude's long-lived token, which a later session sends", async () => {
  const { world, model, tokens } = await setUp();
  const terminal = await world.terminal(['sandmux', 'login', 'claude', '--credentials', 'work']);
  await terminal.sees('Paste code here');
  await enter(terminal, 'the-code#wxyz');
  await terminal.sees('[exit 0]');
  assertSavedOnlyIn(world, 'work/claude.json', tokens);

  world.write('../.config/sandmux/.env', 'ANTHROPIC_API_KEY=fake-other-key', 0o600);
  const env = { ANTHROPIC_BASE_URL: model.url };
  await world.ok(['run', '--credentials', 'work', 'claude', '-p', 'Hello'], { env });
  assert.is((await model.untilTurn('Hello')).headers.authorization, `Bearer ${tokens.access}`);
});

test("login saves Gemini's sign-in, and a later session starts at its prompt", async () => {
  const { world, server, tokens } = await setUp();
  const terminal = await world.terminal(['sandmux', 'login', 'gemini']);
  await terminal.sees('authorization code');
  await enter(terminal, 'the-code-wxyz');
  await terminal.sees('[exit 0]');
  assertSavedOnlyIn(world, 'default/gemini.json', tokens);

  server.authorizations.length = 0;
  const later = await world.terminal(['sandmux', 'run', 'gemini'], { columns: 100, rows: 40 });
  // Its banner names the account too, but is not always redrawn after it has cleared the screen.
  await later.sees('Type your message');
  await until('the saved token to be sent', () => server.authorizations.includes(`Bearer ${tokens.access}`));
});

test('login says what the account needs, before the flow and when it fails', async () => {
  const world = new World();
  world.program('codex', 'exit 1');
  const { stderr } = await world.sandmux(['login', 'codex']);
  assert.is(stderr.match(/must be switched on .* put OPENAI_API_KEY in ~\/.config\/sandmux\/.env/g)?.length, 2, stderr);
});

test('a key that was typed into Gemini is saved so that it serves under any host and user name', async () => {
  const world = new World({ realAgents: true });
  world.write('settings.json', '{"security":{"auth":{"selectedType":"gemini-api-key"}}}');
  const session = await world.terminal(
    ['sandmux', 'run', 'sh', '-c', 'mkdir ~/.gemini; cp settings.json ~/.gemini; gemini --skip-trust'],
    {
      columns: 100,
      rows: 40,
    },
  );
  await session.sees('Enter Gemini API Key');
  await session.type('fake-typed-key');
  await session.sees('fake-typed-key');
  await session.press('Enter');
  await session.sees('Type your message');
  const sealed = await world.sh(`find ${world.dataDir} -name gemini-credentials.json -exec cat {} +`);

  saveSignIn(world, 'gemini', { files: { '.gemini/gemini-credentials.json': sealed } });
  const { env, homePlan } = await planOf(world, 'gemini');
  assert.is(env.GEMINI_API_KEY, 'fake-typed-key');
  assert.is(homePlan.settings['.gemini/settings.json'].security.auth.selectedType, 'gemini-api-key');

  world.program('gemini', `echo ${sealed} > ~/.gemini/gemini-credentials.json`);
  const login = await world.terminal(['sandmux', 'login', 'gemini', '--credentials', 'typed']);
  await login.sees(/Code\s*Assist[^]*\[exit 0\]/);
  const saved = JSON.parse(world.read(join(world.dataDir, 'credentials/typed/gemini.json')));
  assert.equal([saved.env, saved.files], [{ GEMINI_API_KEY: 'fake-typed-key' }, {}]);
});

test("Codex's sign-in inside a session ends with it", async () => {
  const { world, tokens } = await setUp();
  const input = 'exec 2>&1; codex login --device-auth; codex logout; codex login --device-auth; codex login status';
  assert.match(await world.ok(['run', '-s', 'codex'], { input }), 'Logged in using ChatGPT');
  assert.equal(filesHolding(world.root, tokens.issued), []);
});

test('two Codex sessions of one set stay signed in, though each refresh token works once', async () => {
  const { world, model, server, tokens } = await setUp();
  assert.match(await world.ok(['login', 'codex']), DEVICE_CODE);
  const env = { OPENAI_BASE_URL: server.gatewayUrl };
  await world.ok(['new', '-n', 'a', 'codex'], { env });
  await world.ok(['new', '-n', 'b', '-C', join(world.write('../other/file', ''), '..'), 'codex'], { env });
  for (const name of ['a', 'b']) await world.untilStatus(name, 'idle');

  for (const [round, name] of ['a', 'b', 'a', 'b'].entries()) {
    tokens.expireAccess();
    await world.ok(['send', name, `Round ${round}`]);
    await model.untilTurn(`Round ${round}`);
    await world.ok(['wait', name]);
  }
  assert.equal([tokens.refreshes, tokens.refused], [4, 0]);
  assert.equal(commandLinesHolding(tokens.issued), []);

  await world.ok(['stop', '--all']);
  assertSavedOnlyIn(world, 'default/codex.json', tokens);
  tokens.expireAccess();
  assert.match(await world.ok(['run', 'codex', 'exec', 'Later'], { env }), 'Mock reply');
});

test.run();
