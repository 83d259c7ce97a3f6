import { randomUUID } from 'node:crypto';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { serveHttp } from '../../../fixtures/network/servers.ts';
import { commandLinesHolding, filesHolding, searchSandboxes } from '../../../fixtures/sign-in-server/search.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('what a launch takes to a site');

const [KEY, TOKEN] = ['sk-ant-api03-the-real-key-of-the-agent', 'ghp_the-real-token-to-lend'];
/** The host can read this file, so they are not written out. */
const [UNRELATED, OF_ANOTHER_PROFILE] = [randomUUID(), randomUUID()];

/** What the command prints in the agent's sandbox. */
async function inside(world: World, name: string, command: string): Promise<string> {
  return world.ok(['shell', name, 'sh', '-c', command]);
}

test.asRoot(
  "two sessions get the laptop's settings and their own keys, and no key touches the host's disk",
  async () => {
    const seen = new Set<string>();
    const port = await serveHttp(({ url: path, headers }, response) => {
      seen.add(`${path} ${headers.authorization}`);
      response.end();
    });
    const url = `http://127.0.0.1:${port}`;
    const world = new World({
      env: { UNRELATED, GH_TOKEN: TOKEN, COLOUR: 'green' },
      settings: `
      [sandbox]
      custom_instruction = "Be brief."
      [profiles.lender]
      env = ["COLOUR", "SHAPE"]
      secrets.GH_TOKEN.hosts = ["${url}"]
      mcp = ["notes"]
      [profiles.other]
      env = ["PASSWORD=${OF_ANOTHER_PROFILE}"]
      [mcp.notes]
      url = "${url}/mcp"
      headers = ["Authorization: Bearer \${GH_TOKEN}"]
      [agents.mine]
      extends = "claude"
      args = ["--verbose"]`,
    });
    world.write('../.config/sandmux/.env', `ANTHROPIC_API_KEY=${KEY}\nANTHROPIC_BASE_URL=${url}\nSHAPE=round\n`, 0o600);
    world.write('../.claude/settings.json', JSON.stringify({ model: 'opus', permissions: { deny: ['Bash(rm *)'] } }));
    world.write('../.claude/CLAUDE.md', 'Write tests first.\n');
    world.write('../.claude/skills/greet/run.sh', 'echo hello from a skill\n', 0o755);
    world.write('../.config/git/ignore', '*.scratch\n');
    world.write('sandbox.toml', '[sandbox]\nextra_instructions = ["Mind the project."]\n');
    await world.sh('git config user.email work@example.com');
    const host = await addSshSite(world);
    const agent = installStandIn(host.world, 'claude');
    host.world.write('../.claude/CLAUDE.md', "The host's own prompt.\n");

    assert.match((await world.sandmux(['new', '--on', 'big'])).stderr, /sandbox\.toml is new or has changed/);
    await world.ok(['trust']);
    assert.match(
      (await world.sandmux(['new', '--on', 'big'])).stderr,
      `base URL names 127.0.0.1:${port}, a service of`,
    );
    await host.forward(port);
    await Promise.all([
      world.ok(['new', '--on', 'big', '-n', 'a', '-p', 'lender', 'mine']),
      world.ok(['new', '--on', 'big', '-n', 'b', '--instruction', 'Be thorough.']),
    ]);
    for (const name of ['a', 'b']) await world.untilStatus(name, 'idle');
    const starts = agent.events('start').map(({ args = [] }) => args.join(' '));
    assert.match(
      `${starts.find((line) => line.includes('--verbose'))}`,
      /mcp-config[^]*Be brief\.\n\nMind the project\./,
    );
    assert.match(`${starts.find((line) => !line.includes('--verbose'))}`, 'Be thorough.\n\nMind the project.');

    const variables = 'echo "$ANTHROPIC_API_KEY,$GH_TOKEN,$COLOUR,$SHAPE"';
    assert.match(await inside(world, 'a', variables), /^sk-ant-api03-sandmux0\w+,ghp_sandmux0\w+,green,round$/);
    assert.match(await inside(world, 'b', variables), /^sk-ant-api03-sandmux0\w+,,,$/);
    const call = `for word in $ANTHROPIC_API_KEY $GH_TOKEN; do curl -sS -H "Authorization: Bearer $word" ${url}; done`;
    await inside(world, 'a', call);
    assert.equal([...seen].sort(), [`/ Bearer ${TOKEN}`, `/ Bearer ${KEY}`, `/mcp Bearer ${TOKEN}`]);
    const own = await inside(
      world,
      'b',
      'cd; cat .claude/settings.json .claude/CLAUDE.md .config/git/ignore; .claude/skills/greet/run.sh; git config user.email',
    );
    for (const text of ['opus', 'Bash(rm *)', 'Write tests first.', '*.scratch', 'from a skill', 'work@example.com'])
      assert.match(own, text);
    assert.not.match(own, "host's own");

    const picture = world.write('../Pictures/a shot.png', Buffer.from('\x89PNG a picture', 'latin1'));
    const window = await world.terminal(['sandmux', 'attach', 'b']);
    await window.sees('Stand-in for claude');
    await window.paste(picture);
    await window.sees('a_shot.png');
    assert.match(await inside(world, 'b', 'cat /run/sandmux-pasted/*/a_shot.png'), 'PNG a picture');

    // The host's RAM is mounted in its own namespace, so this is its disk alone.
    assert.equal(filesHolding(host.world.root, [KEY, TOKEN]), []);
    assert.equal(filesHolding(world.stateDir, [KEY, TOKEN]), []);
    assert.equal(commandLinesHolding([KEY, TOKEN]), []);
    const [key, ...others] = await searchSandboxes([KEY, UNRELATED, OF_ANOTHER_PROFILE]);
    assert.ok(key.includes('memory') && !key.includes('variables'), key.join());
    assert.equal(others, [[], []]);

    await world.ok(['new', '--on', 'big', '-n', 'bare', '--runtime', 'host']);
    assert.is(await inside(world, 'bare', 'echo "$ANTHROPIC_API_KEY $ANTHROPIC_BASE_URL $UNRELATED"'), `${KEY} ${url}`);

    host.world.write('../.bashrc', 'export XDG_RUNTIME_DIR=$HOME\n');
    host.link.cut();
    host.link.restore();
    assert.match(
      (await world.sandmux(['new', '--on', 'big'])).stderr,
      'is not in RAM, so your keys would touch its disk',
    );
    assert.equal(filesHolding(host.world.root, [KEY, TOKEN]), []);
  },
);

test.asRoot('an agent that cannot take the instruction gets the same box, and starts only after it', async () => {
  const world = new World({ settings: '[sandbox]\ncustom_instruction = "Be brief."\n' });
  const host = await addSshSite(world);
  installStandIn(host.world, 'gemini');
  const terminal = await world.dashboard();
  await terminal.type('ngemini\t\t\t\t');
  await terminal.press('Right', 'Enter');
  assert.match(await terminal.sees('Enter start without it'), /gemini.* cannot take/i);
  assert.equal(await world.json(['list', '--json']), []);
  await terminal.press('Enter');
  await terminal.sees('Stand-in for gemini');
  assert.is((await world.session('gemini'))?.site, 'big');
});

test.asRoot('a start that fails takes back the windows that it has opened at both ends', async () => {
  const world = new World();
  const host = await addSshSite(world);
  const windows = async (): Promise<string> =>
    (await world.exec(['pgrep', '-af', 'dist/(window|supervisor).js'])).stdout;
  // The site refuses the first before it has used its waiting supervisor.
  for (const flags of [['--runtime', 'docker', 'cat'], ['no-such-program']]) {
    const { code, stderr } = await world.sandmux(['new', '--on', 'big', '--attach', ...flags]);
    assert.is.not(code, 0);
    assert.match(stderr, 'at big: ');
    await until(windows, async () => (await windows()) === '');
  }
  assert.equal(await world.json(['list', '--json']), []);
  assert.is(await host.sh('find "$XDG_RUNTIME_DIR" -name "*.owner"'), '');
});

test.run();
