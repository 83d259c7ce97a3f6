import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { REAL_KEYS } from '../../fixtures/own-agent.ts';
import { filesHolding } from '../../fixtures/sign-in-server/search.ts';
import { ambientSources, lookUp } from './env-files.ts';

const test = tests('keys');

const NAMES = ['ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'MISTRAL_API_KEY', 'OPENAI_API_KEY'];
const KEYS = Object.fromEntries(NAMES.map((name) => [name, `fake-value-of-${name}`]));
const TOKEN = { CLAUDE_CODE_OAUTH_TOKEN: 'fake-long-lived-token' };
const LIST_KEYS = 'env | grep -E "^[A-Z_]+(KEY|TOKEN)=" | cut -d= -f1 | sort | xargs';
const ENV_FILE = '../.config/sandmux/.env';

const shell = (world, args, input, env) => world.ok(['run', '-s', ...args], { input, env });

test('each agent gets only its own keys, and a custom command none', async () => {
  const world = new World({ env: { ...KEYS, GITHUB_TOKEN: 'other' } });
  const expected = {
    claude: 'ANTHROPIC_API_KEY',
    codex: 'OPENAI_API_KEY',
    gemini: 'GEMINI_API_KEY',
    vibe: 'MISTRAL_API_KEY',
    opencode: NAMES.join(' '),
    true: '',
  };
  for (const [command, names] of Object.entries(expected)) assert.is(await shell(world, [command], LIST_KEYS), names);
});

test("Claude's token shuts out the API key, unless -e names that", async () => {
  const world = new World({ env: { ...KEYS, ...TOKEN } });
  assert.is(await shell(world, ['claude'], LIST_KEYS), 'CLAUDE_CODE_OAUTH_TOKEN');
  assert.is(await shell(world, ['-e', 'ANTHROPIC_API_KEY', 'claude'], LIST_KEYS), 'ANTHROPIC_API_KEY');
});

test('a shell has every agent, and the `agents` setting adds some', async () => {
  const world = new World({ env: { ...KEYS, ...TOKEN }, settings: `${REAL_KEYS}agents = ["codex"]\n` });
  assert.is(await shell(world, [], LIST_KEYS), 'CLAUDE_CODE_OAUTH_TOKEN GEMINI_API_KEY MISTRAL_API_KEY OPENAI_API_KEY');
  const { provider } = JSON.parse(await shell(world, [], 'printenv OPENCODE_CONFIG_CONTENT'));
  assert.is(provider.anthropic.options.apiKey, KEYS.ANTHROPIC_API_KEY);
  assert.not.match(await world.ok(['plan', '--json', '-s']), /fake-/);
  assert.is(await shell(world, ['vibe'], LIST_KEYS), 'MISTRAL_API_KEY OPENAI_API_KEY');
  assert.match(await shell(world, ['vibe'], 'cat ~/.codex/auth.json'), KEYS.OPENAI_API_KEY);
});

test('the environment wins over the first .env file, and that over the second', async () => {
  const world = new World({ env: { GEMINI_API_KEY: 'environment', MISTRAL_API_KEY: '' }, settings: REAL_KEYS });
  world.write(ENV_FILE, 'GEMINI_API_KEY=first\nMISTRAL_API_KEY=first\nEXTRA=first\nUNASKED=first\n', 0o600);
  world.write('../.iteron/.env', 'MISTRAL_API_KEY=second\nOPENAI_API_KEY=second\n', 0o644);
  const input = 'echo $GEMINI_API_KEY $MISTRAL_API_KEY $OPENAI_API_KEY $EXTRA $UNASKED';
  const { stdout, stderr } = await world.sandmux(['run', '-e', 'EXTRA', '-s'], { input });
  assert.is(stdout, 'environment first second first\n');
  assert.equal(stderr.match(/chmod .*/g), ['chmod 600 ~/.iteron/.env']);
});

test('a host session gets its key from .env, and keeps the real home', async () => {
  const world = new World();
  world.write(ENV_FILE, 'MISTRAL_API_KEY=key\nGEMINI_API_KEY=other\n', 0o600);
  world.program(
    'vibe',
    'echo $MISTRAL_API_KEY $GEMINI_API_KEY $HOME; ls -d ~/.vibe ~/.local/share/sandmux/homes; true',
  );
  assert.is(await world.ok(['run', '--runtime', 'host', 'vibe']), `key ${world.home}`);
});

async function readKey(content) {
  const world = new World({ git: false });
  world.write(ENV_FILE, content, 0o600);
  return lookUp((await ambientSources(world.env)).sources, 'GEMINI_API_KEY');
}

for (const [form, content] of Object.entries({
  'export, quotes and comments': '# keys\nexport GEMINI_API_KEY="a-key" # mine\n',
  'a BOM and CRLF': "\uFEFFGEMINI_API_KEY='a-key'\r\nB=1\r\n",
  'UTF-16': Buffer.from('\uFEFFGEMINI_API_KEY=a-key\r\n', 'utf16le'),
  'spaces and small letters': '  gemini_api_key = a-key  ',
})) {
  test(`a .env with ${form} reads like a clean one`, async () => assert.is(await readKey(content), 'a-key'));
}

for (const [line, problem] of Object.entries({
  'GEMINI_API_KEY="a-key': 'has a quote that is not closed',
  'GEMINI_API_KEY=“a-key”': 'is in typographic quotes',
  'GEMINI_API_KEY=$(pass a-key)': 'is a shell expression, and .env files are not run by a shell',
  'GEMINI_API_KEY a-key': 'has no `=`',
})) {
  test(`a key that ${problem} is refused by its line`, async () => {
    const { message } = await readKey(`# keys\n${line}\n`).catch((error) => error);
    assert.is(message, `~/.config/sandmux/.env:2: GEMINI_API_KEY ${problem}`);
  });
}

test('an agent with no credentials is told how to get them', async () => {
  const world = new World();
  const warnings = async (env) => (await world.json(['plan', '--json', 'gemini'], { env })).warnings.join();
  assert.match(await warnings(), 'Run `sandmux login gemini`, or put GEMINI_API_KEY in ~/.config/sandmux/.env.');
  assert.not.match(await warnings(KEYS), 'credentials');
});

test('a set that does not exist stops the launch', async () => {
  const { code, stderr } = await new World({ env: KEYS }).sandmux(['plan', '--credentials', 'wrok', 'claude']);
  assert.is(code, 2);
  assert.match(stderr, 'sandmux login claude --credentials wrok');
});

test("OpenCode's sign-in on the host is forwarded, and Claude's and Codex's never", async () => {
  const world = new World({ settings: REAL_KEYS });
  const auth = '{"groq":{"type":"api","key":"fake-forwarded-key"}}';
  const paths = ['.local/share/opencode/auth.json', '.claude/.credentials.json', '.codex/auth.json'];
  for (const path of paths) world.write(join(world.home, path), auth);
  const script = `cd; grep -ls forwarded ${paths.join(' ')}; echo changed > ${paths[0]}`;
  assert.is(await shell(world, [], script), paths[0]);
  assert.is(world.read(join(world.home, paths[0])), auth);
  assert.equal(filesHolding(world.dataDir, ['fake-forwarded-key', 'changed']), []);
});

test.run();
