import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { filesHolding } from '../../fixtures/sign-in-server/search.ts';

const test = tests('homes');

const run = (world, script, ...options) => world.ok(['run', ...options, 'sh', '-ec', script]);
/** Runs a script in the sandbox that the agent would have had. */
const asAgent = (world, agent, script, ...options) =>
  world.ok(['run', ...options, '-s', agent], { input: `set -e; cd; ${script}` });
const json = async (world, agent, path) => JSON.parse(await asAgent(world, agent, `cat ${path}`));

test('a home lasts, and is apart for each project and profile', async () => {
  const world = new World({ settings: '[profiles.other]\n' });
  const namesake = join(world.write('../elsewhere/project/file', ''), '..');
  await run(world, 'echo kept > ~/note');
  const read = 'cat ~/note || echo none';
  assert.is(await run(world, read), 'kept');
  assert.is(await run(world, read, '-p', 'other'), 'none');
  assert.is(await run(world, read, '-C', namesake), 'none');
  assert.is(await run(world, read, '--credentials', 'work'), 'none');
  assert.not(existsSync(join(world.home, 'note')));
});

test('what an agent writes in its state folder lasts', async () => {
  const world = new World();
  await asAgent(world, 'claude', 'cd .claude; echo a > projects/a; echo b > b; mkdir -p c/d; echo e > c/d/e');
  await asAgent(world, 'claude', 'cd .claude; echo B > new; mv new b; chmod 0 /run/sandmux-home/.claude');
  assert.is(await asAgent(world, 'claude', 'cd .claude; cat projects/a b c/d/e'), 'a\nB\ne');
});

test("first-run settings are merged into the agent's own, whose comments stay", async () => {
  const world = new World();
  await run(
    world,
    `mkdir ~/.codex; printf '# mine\\nmodel = "a"\\n[features]\\nhooks = false\\n' > ~/.codex/config.toml`,
  );
  const inside = await asAgent(world, 'codex', `sed -i 's/"a"/"b"/' .codex/config.toml; cat .codex/config.toml`);
  for (const line of ['hooks = false', 'daemon_auto_start = false', 'trust_level = "trusted"'])
    assert.match(inside, line);
  assert.is(await run(world, 'cat ~/.codex/config.toml'), '# mine\nmodel = "b"\n[features]\nhooks = false');
});

test('sessions that share a home run at once, and each keeps its changes', async () => {
  const world = new World();
  const session = (name, other) =>
    asAgent(
      world,
      'claude',
      `touch ${name}; until [ -e ${other} ]; do sleep 0.05; done; sed -i 's/^{/{"${name}":1,/' .claude/settings.json`,
    );
  await Promise.all([session('a', 'b'), session('b', 'a')]);
  const { a, b } = await json(world, 'claude', '.claude/settings.json');
  assert.equal([a, b], [1, 1]);
});

test('a damaged settings file is put aside, with a warning', async () => {
  const world = new World();
  await run(world, 'mkdir ~/.gemini; echo "{ oops" > ~/.gemini/settings.json');
  const { stdout, stderr } = await world.sandmux(['run', '-s', 'gemini'], { input: 'cat ~/.gemini/settings.json' });
  assert.match(stderr, 'settings.json in the sandbox is not valid');
  assert.is(JSON.parse(stdout).privacy.usageStatisticsEnabled, false);
  assert.is(await run(world, 'cat ~/.gemini/settings.json.moved-*'), '{ oops');
});

test("the user's own settings come along without their secrets, and what the agent changed stays", async () => {
  const world = new World({ env: { EDITOR: 'ed' } });
  const secret = 'the-users-own-secret';
  const settings = (more) => JSON.stringify({ model: 'opus', theme: 'light', env: { TOKEN: secret }, ...more });
  world.write('../.claude/settings.json', `\uFEFF${settings()}`);
  world.write('../.claude.json', JSON.stringify({ editorMode: 'vim', primaryApiKey: secret }));
  world.write('../.claude/.credentials.json', secret);
  world.write('../.claude/skills/tidy/.env', secret);
  world.write('../.claude/skills/tidy/run', '#!/bin/sh\necho tidy', 0o755);
  world.write('../.claude/commands/old.md', 'old');
  world.write('../.claude/CLAUDE.md', 'Be brief.\r\n');

  const script =
    'head -2 .claude/CLAUDE.md; .claude/skills/tidy/run; echo $EDITOR; git config user.email; ls .claude/commands';
  assert.is(
    await asAgent(world, 'claude', script),
    '<user-instructions>\nBe brief.\ntidy\ned\ntest@example.com\nold.md',
  );
  assert.is((await json(world, 'claude', '.claude.json')).editorMode, 'vim');
  assert.is(await asAgent(world, 'claude', `grep -Rl ${secret} .claude/ || echo none`), 'none');
  assert.equal(filesHolding(world.dataDir, [secret]), []);

  await asAgent(world, 'claude', 'sed -i s/opus/haiku/ .claude/settings.json');
  world.write('../.claude/settings.json', settings({ theme: 'dark' }));
  rmSync(join(world.home, '.claude/commands/old.md'));
  const { model, theme } = await json(world, 'claude', '.claude/settings.json');
  assert.equal([model, theme], ['haiku', 'dark']);
  assert.is(await asAgent(world, 'claude', 'ls .claude/commands/'), '');

  world.write(world.settingsFile, '[sandbox]\ncopy_user_settings = false\nnotices = false\n');
  const rest = 'cat .claude/CLAUDE.md; ls .claude/skills/tidy; echo $EDITOR; git config user.email || true';
  assert.is(await asAgent(world, 'claude', rest), '');
});

test('the git identity follows includeIf and later changes', async () => {
  const world = new World();
  world.write('../.gitconfig-work', '[user]\nname = "A \\"B\\" # C"\n');
  await world.sh('git config --global includeIf.gitdir:~/project/.path .gitconfig-work');
  assert.is(await run(world, 'git config user.name'), 'A "B" # C');
  world.write('../.gitconfig-work', '[user]\nname = D\n');
  assert.is(await run(world, 'git config user.name'), 'D');
});

test('a linked skill comes along, but not what a link planted in it leads to', async () => {
  const world = new World();
  world.write('skill/SKILL.md', 'skill');
  symlinkSync(world.write('../.ssh/id', 'private'), join(world.project, 'skill/planted'));
  mkdirSync(join(world.home, '.claude/skills'), { recursive: true });
  symlinkSync(join(world.project, 'skill'), join(world.home, '.claude/skills/linked'));
  assert.is(await asAgent(world, 'claude', 'ls .claude/skills/linked'), 'SKILL.md');
});

test('links that a sandbox planted in its home are not followed', async () => {
  const world = new World();
  const file = world.write('../victim/file', 'private');
  const victim = join(file, '..');
  world.write('../tools/bin/tool', '');
  await run(
    world,
    `cd; mkdir .claude .gemini; rm .gitconfig; mkfifo .gemini/GEMINI.md
     for path in .codex .config .local tools .claude/projects; do rm -rf $path; ln -s ${victim} $path; done
     for path in .gitconfig .claude/CLAUDE.md .claude/settings.json; do ln -s ${file} $path; done`,
  );
  world.write(world.settingsFile, '[sandbox]\nmounts = ["~/tools/bin"]\n');
  await world.sh('git config --global user.name Changed');
  assert.is(await world.ok(['run', '-s'], { input: 'ls ~/tools/bin; git config user.name' }), 'tool\nChanged');
  assert.equal([readdirSync(victim), world.read(file)], [['file'], 'private']);
  assert.equal(filesHolding(world.dataDir, ['private']), []);
});

test('each launch adds the notices that apply, removes the rest and leaves other text', async () => {
  const world = new World({
    settings: '[sandbox]\nallowed_domains = ["docs.example"]\ncustom_instruction = "Mine."\n',
  });
  const first = await asAgent(world, 'gemini', 'echo Remember this. >> .gemini/GEMINI.md; cat .gemini/GEMINI.md');
  assert.equal(first.match(/^<[\w-]+>$/gm), ['<sandbox-bwrap>', '<git-readonly>', '<network-policy>']);
  assert.match(first, 'docs.example');
  assert.not.match(first, 'Mine.');

  world.write(world.settingsFile, '[sandbox]\ngit = "read-write"\nnetwork = "denied"\n');
  const second = await asAgent(world, 'gemini', 'cat .gemini/GEMINI.md');
  assert.equal(second.match(/^<[\w-]+>$/gm), ['<sandbox-bwrap>', '<network-policy>']);
  assert.match(second, 'no network access');

  world.write(world.settingsFile, '[sandbox]\nnotices = false\n');
  assert.is(await asAgent(world, 'gemini', 'cat .gemini/GEMINI.md'), 'Remember this.');
  assert.is(await world.sh('git status --porcelain --ignored'), '');
});

test('plan makes no home', async () => {
  const world = new World();
  await world.ok(['plan', 'claude']);
  assert.not(existsSync(join(world.dataDir, 'homes')));
});

test.run();
