import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { BASE_IMAGE, engineWorld } from '../../fixtures/engines/index.ts';
import { afterTest, checkout, tests, until } from '../../fixtures/harness/index.ts';
import { codexArgs, FAKE_KEYS, startModelServer } from '../../fixtures/model-server/index.ts';
import { OFFICIAL_IMAGE } from './name.ts';

const test = tests('the official image');

const pinned = JSON.parse(readFileSync(join(checkout, 'fixtures/programs/package.json'), 'utf8')).dependencies;

/** Runs a script in the image with the bare engine. */
async function plainRun(script, { engine = 'podman', flags = [] } = {}) {
  const world = await engineWorld(engine);
  const run = [engine, 'run', '--rm', '--interactive', '--network=none', ...flags, OFFICIAL_IMAGE];
  const { code, stdout, stderr } = await world.exec(run, { input: `set -e\n${script}\n` });
  assert.is(code, 0, stderr);
  return stdout.trim();
}

/** Starts a command in the image on a terminal, with the bare engine and this test's loopback. */
async function plainTerminal(argv, env = {}) {
  const world = await engineWorld('podman', { env });
  const flags = ['--rm', '-it', '--init', '--network=host', ...Object.keys(env).map((name) => `--env=${name}`)];
  const window = await world.terminal(['podman', 'run', ...flags, OFFICIAL_IMAGE, ...argv], { columns: 120, rows: 40 });
  // This runs before the terminal closes, since Podman fails to remove a container that is just ending from the hangup.
  afterTest(() => world.sh('podman rm --all --force --time 0'));
  return window;
}

test.asRoot('has the agents, in the versions that the other tests use, and the everyday tools', async () => {
  const output = await plainRun(
    `for tool in claude codex gemini opencode git curl rg node python3 python; do "$tool" --version </dev/null | head -n 1; done
     git lfs version; tmux -V`,
  );
  const agents = ['@anthropic-ai/claude-code', '@openai/codex', '@google/gemini-cli', 'opencode-ai'];
  const expected = [
    ...agents.map((name) => pinned[name]),
    'git',
    'curl',
    'ripgrep',
    'v',
    'Python 3',
    'Python 3',
    'git-lfs',
    'tmux',
  ];
  output.split('\n').forEach((line, index) => assert.match(line, expected[index]));
  assert.is(output.split('\n').length, expected.length);
});

for (const engine of ['podman', 'docker']) {
  test.asRoot(`starts a shell as iteron in its home, under ${engine}`, async () => {
    const output = await plainRun('echo "$0"; id; pwd; echo "$HOME"', { engine });
    const home = '/home/iteron';
    assert.is(output, `/bin/bash\nuid=1000(iteron) gid=1000(iteron) groups=1000(iteron)\n${home}\n${home}`);
  });

  test.asRoot(`started read-only, can write only /tmp and its home, under ${engine}`, async () => {
    const output = await plainRun(
      `touch /tmp/file ~/file ~/.claude/file
       find / \\( -path /proc -o -path /sys -o -path /dev \\) -prune -o ! -type l -writable -print -prune 2>/dev/null | sort`,
      { engine, flags: ['--read-only', '--tmpfs=/tmp'] },
    );
    assert.is(output, '/home/iteron\n/tmp');
  });
}

test.asRoot('has a tmux with a long history, 256 colours, the mouse, and the name and time in its bar', async () => {
  const window = await plainTerminal(['tmux', 'new-session', '-s', 'a-long-session-name']);
  await window.sees(/^\[a-long-session-name\].* \d\d:\d\d$/m);
  await window.type(`echo "$TERM $(tmux display -p '#{history_limit} #{mouse}')"\r`);
  await window.sees('screen-256color 10000 1');
});

const SIGNED_IN = {
  claude: () => ({ argv: ['claude'], prompt: 'bypass permissions', env: { CLAUDE_CODE_OAUTH_TOKEN: 'fake-token' } }),
  codex: (model) => ({
    argv: ['sh', '-c', 'echo "$KEY" | codex login --with-api-key && exec codex "$@"', 'sh', ...codexArgs(model.url)],
    prompt: '? for shortcuts',
    env: { KEY: FAKE_KEYS.OPENAI_API_KEY },
  }),
  gemini: () => ({ argv: ['gemini'], prompt: 'Type your message', env: { GEMINI_API_KEY: FAKE_KEYS.GEMINI_API_KEY } }),
  opencode: () => ({
    argv: ['opencode'],
    prompt: 'Ask anything',
    env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY },
  }),
};

for (const [name, describe] of Object.entries(SIGNED_IN)) {
  test.asRoot(`under a plain run, ${name} starts at its prompt and runs a command unasked`, async () => {
    const model = await startModelServer();
    const { argv, prompt, env } = describe(model);
    const baseUrls = Object.entries(model.env).filter(([variable]) => !(variable in FAKE_KEYS));
    const window = await plainTerminal(argv, { ...Object.fromEntries(baseUrls), ...env });
    await window.sees(prompt);
    await window.paste(`go ${model.script({ run: 'touch made && id -un' })}`);
    await window.sees('go [[');
    // Gemini takes an Enter that comes right after a paste for a line break.
    await until('the prompt to be sent', async () => model.turns.length > 0 || window.press('Enter'));
    assert.match(JSON.stringify((await model.untilTurn('go ', 1)).results), 'iteron');
  });
}

test.asRoot('under a plain run, signing in to Gemini prints an address in place of opening a browser', async () => {
  const window = await plainTerminal(['gemini']);
  await window.sees('Enter Gemini API Key');
  await window.press('Escape');
  await window.sees('Sign in with Google');
  await window.press('1');
  await window.sees('authorization code');
});

test.asRoot('is built by Docker too, on the base that is named', async () => {
  const world = await engineWorld('docker');
  // A base that has every package already needs no registry.
  await world.sh(`docker tag ${OFFICIAL_IMAGE} localhost/complete && docker rmi ${OFFICIAL_IMAGE}`);
  const { code, stdout, stderr } = await world.sandmux([
    'image',
    'build',
    '--runtime',
    'docker',
    '--base',
    'localhost/complete',
    '--json',
  ]);
  assert.is(code, 0, stderr);
  assert.equal(JSON.parse(stdout), { image: OFFICIAL_IMAGE, runtime: 'docker' });
  assert.match(stderr, 'COPY tmux.conf');
  assert.is(await world.ok(['run', '--runtime', 'docker', 'sh', '-c', 'command -v claude']), '/usr/local/bin/claude');
});

test.asRoot('says what a build needs when it fails, and which runtimes can build', async () => {
  const world = await engineWorld('podman');
  await world.sh(
    `printf 'FROM ${BASE_IMAGE}\\nRUN rm /usr/local/bin/npm\\n' | podman build --network host -t localhost/bare -`,
  );
  const failed = await world.sandmux(['image', 'build', '--base', 'localhost/bare']);
  assert.is(failed.code, 1);
  assert.match(failed.stderr, /^The base must be a Debian or Ubuntu image with Node and npm/m);
  assert.match(failed.stderr, '--base IMAGE');
  const wrong = await world.sandmux(['image', 'build', '--runtime', 'bwrap']);
  assert.is(wrong.code, 2);
  assert.match(wrong.stderr, 'The choices are podman, docker and auto.');
});

test.run();
