import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { saveSignIn } from '../../../../fixtures/own-agent.ts';
import { serveProviders } from '../../../../fixtures/sign-in-server/providers.ts';
import { filesHolding } from '../../../../fixtures/sign-in-server/search.ts';

const test = tests('hidden sign-ins');

const TOKEN_URL = 'https://auth.openai.com/oauth/token';
const field = (name) => `$(grep -o '"${name}": *"[^"]*' ~/.codex/auth.json | cut -d'"' -f4)`;
const refresh = (url = TOKEN_URL) =>
  `curl -sS -d "grant_type=refresh_token&refresh_token=${field('refresh_token')}" ${url}`;
const callModel = (name) =>
  `curl -sS -o /dev/null -w '%{http_code} ' -d '{"contents":[]}' -H "Authorization: Bearer ${field(name)}" https://chatgpt.com/v1:generateContent`;

async function signedIn() {
  const world = new World({ realAgents: true, git: false });
  const providers = await serveProviders(world);
  providers.signIn('codex');
  const store = join(world.dataDir, 'credentials/default/codex.json');
  return {
    world,
    ...providers,
    store,
    shell: (input, ...flags) => world.ok(['run', ...flags, '-s', 'codex'], { input }),
  };
}

test('a sign-in inside a session replaces the set, and its tokens stay outside', async () => {
  const { world, tokens, store, shell } = await signedIn();
  const output = await shell(`codex login --device-auth 2>&1; cat ~/.codex/auth.json; ${callModel('access_token')}`);
  assert.match(output, /Successfully logged in[^]*"refresh_token": "sandmux0[^]*200$/);
  assert.is(tokens.issued.length, 4);
  for (const token of tokens.issued) assert.not.match(output, token);
  assert.equal(filesHolding(world.root, [tokens.issued[3]]), [store]);
  assert.not.match(world.read(store), 'sandmux0');
});

test('the refresh token goes only to its token endpoint, and the old placeholder then stands for the new token', async () => {
  const { tokens, shell } = await signedIn();
  const elsewhere = ['https://chatgpt.com/oauth/token', 'https://auth.openai.com/other/token'].map(refresh).join(';');
  assert.match(await shell(`${elsewhere}; ${callModel('refresh_token')}`), /reused.*reused.*401$/);
  assert.is(tokens.refreshes, 0);
  const output = await shell(`${refresh()}; ${callModel('access_token')}`);
  assert.match(output, /"refresh_token":"sandmux0.*200$/);
  assert.is(tokens.refreshes, 1);
  for (const token of tokens.issued) assert.not.match(output, token);
});

test('a placeholder that is moved to another field does not come back real', async () => {
  const { world, tokens, store, shell } = await signedIn();
  const before = world.read(store);
  await shell(
    `sed -i "s/\\"account\\"/\\"${field('refresh_token')}\\"/" ~/.codex/auth.json; grep -q 'id": "sandmux0' ~/.codex/auth.json`,
  );
  assert.is(world.read(store), before);
  assert.not.match(await shell('cat ~/.codex/auth.json'), tokens.issued[1]);
});

test('sessions with and without hidden keys share one sign-in', async () => {
  const { world, tokens, shell } = await signedIn();
  world.write(world.settingsFile, '[sandbox]\nagents = ["codex"]\n[profiles.bare]\nhide_keys = false\n');
  await world.ok(['new', '-n', 'bare', '-p', 'bare', 'sh', '-c', 'while read -r _; do cat ~/.codex/auth.json; done']);
  await world.untilStatus('bare', 'idle');
  await shell(refresh());
  await world.ok(['new', '-n', 'hidden', 'sh', '-c', `while read -r _; do ${callModel('access_token')}; done`]);
  await until('the refresh in the other session', () =>
    filesHolding(world.runtimeDir, [tokens.access]).some((file) => file.endsWith('auth.json')),
  );

  const { access_token, refresh_token } = tokens.issue();
  await shell(
    `echo '${JSON.stringify({ tokens: { access_token, refresh_token } })}' > ~/.codex/auth.json`,
    '-p',
    'bare',
  );
  await world.ok(['send', 'hidden', 'go']);
  await world.untilLogs('hidden', '200');
});

test("Vibe's key file and OpenCode's keys are hidden too, and a key for an unknown provider is named", async () => {
  const world = new World({ git: false });
  saveSignIn(world, 'vibe', { files: { '.vibe/.env': "MISTRAL_API_KEY='the-real-mistral-key'\n" } });
  const auth = { groq: { type: 'api', key: 'the-real-groq-key' }, rare: { type: 'api', key: 'the-rare-key' } };
  world.write('../.local/share/opencode/auth.json', JSON.stringify(auth));
  const input = 'cat ~/.vibe/.env ~/.local/share/opencode/auth.json';
  const { stdout, stderr } = await world.sandmux(['run', '-s'], { input });
  assert.match(stdout, /^MISTRAL_API_KEY='sandmux0\w+'\n[^]*"key": "sandmux0[^]*the-rare-key/);
  assert.not.match(stdout, 'the-real');
  assert.match(stderr, "OpenCode gets your real key for rare, because sandmux does not know that provider's hosts");
});

test.run();
