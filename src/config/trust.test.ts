import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { failureOf } from '../../fixtures/settings/index.ts';
import { setSetting } from './edit.ts';
import { readShipped } from './files.ts';
import { inspectConfig, loadConfig } from './load.ts';
import { resolveProfile } from './profiles.ts';

const test = tests('trust');
const OPEN = '[sandbox]\nnetwork = "open"\n';

const network = (world, dir = world.project) => resolveProfile(loadConfig(world.env, dir)).settings.network;
const pending = (world, dir = world.project) => inspectConfig(world.env, dir).untrusted;
const projectOf = (world) => ({ env: world.env, dir: world.project });

test('only the content that was shown is trusted, and an older one is not trusted again', async () => {
  const world = new World();
  world.write('sandbox.toml', OPEN);
  assert.match(await failureOf(() => network(world)), 'sandmux trust');
  const shown = pending(world);
  world.write('sandbox.toml', `${OPEN}mounts = ["~"]\n`);
  await shown.trust();
  assert.ok(pending(world));

  world.write('sandbox.toml', OPEN);
  mkdirSync(join(world.project, 'sub'));
  assert.is(network(world, join(world.project, 'sub')), 'open');

  world.write('sandbox.toml', '[sandbox]\nnetwork = "denied"\n');
  await pending(world).trust();
  world.write('sandbox.toml', OPEN);
  assert.ok(pending(world));
});

test('the changes name all that the file says, and no value can pose as a line of its own', () => {
  const world = new World({ settings: '[sandbox]\nnetwork = "denied"' });
  world.write(
    'sandbox.toml',
    `default_profile = "qa"
     sandbox = { network = "open", mounts = ["~/.ssh:rw"], setup = "a\\nb" }
     profiles.coding.disk = false
     profiles.qa.runtime = "host"
     agents.claude.command = "./run"`,
  );
  assert.equal(pending(world).changes, [
    'default_profile = "qa" (was "default")',
    'sandbox.network = "open" (was "denied")',
    'sandbox.mounts adds "~/.ssh:rw"',
    'sandbox.setup = "a\\nb"',
    'profiles.coding.disk = false (was 2048)',
    'profiles.qa is a new profile (was a role of review)',
    'profiles.qa.runtime = "host" (was "auto"): NO SANDBOX AT ALL',
    'agents.claude.command = "./run" (was "claude")',
  ]);
});

test("trust covers the project's worktrees, and no other project", async () => {
  const world = new World();
  world.write('sandbox.toml', OPEN);
  await pending(world).trust();
  await world.sh('git add . && git commit -qm Settings && git worktree add -q ../tree && git clone -q . ../clone');
  const tree = join(world.home, 'tree');
  assert.is(network(world, tree), 'open');
  assert.ok(pending(world, join(world.home, 'clone')));

  world.write('../tree/sandbox.toml', `${OPEN}git = "read-write"\n`);
  assert.ok(pending(world, tree));
  rmSync(join(tree, 'sandbox.toml'));
  assert.is(network(world, tree), 'open', "a worktree with no file has the main checkout's");
});

test("a copy of the shipped file, a file of comments and the user's own file need no trust", () => {
  const world = new World();
  for (const text of [readShipped().text, readShipped().text.replaceAll('\n', '\r\n'), '# Nothing yet.\n[sandbox]\n']) {
    world.write('sandbox.toml', text);
    assert.is(network(world), 'restricted');
  }
  mkdirSync(join(world.home, '.config/sandmux'), { recursive: true });
  symlinkSync(world.write('sandbox.toml', OPEN), world.settingsFile);
  assert.is(network(world), 'open');
});

for (const [kind, script] of Object.entries({ link: 'ln -s ../other.toml', pipe: 'mkfifo', folder: 'mkdir' })) {
  test(`a ${kind} in the file's place is neither read nor written`, async () => {
    const world = new World();
    world.write('../other.toml', OPEN);
    await world.sh(`${script} sandbox.toml`);
    assert.match(await failureOf(() => network(world)), 'sandbox.toml is not a plain file');
    assert.match(await failureOf(() => setSetting(projectOf(world), 'sandbox.disk', 1)), 'is not a plain file');
    assert.is(world.read('../other.toml'), OPEN);
  });
}

test("the user's own edit keeps a file trusted, and never makes it so", async () => {
  const world = new World();
  await setSetting(projectOf(world), 'sandbox.disk', 1);
  await setSetting(projectOf(world), 'sandbox.network', 'denied');
  assert.is(network(world), 'denied');
  assert.equal(readdirSync(world.project).sort(), ['.git', 'README.md', 'sandbox.toml']);

  for (const planted of [OPEN, '# \u2028\nsandbox.network = "open"', '#\rsandbox.network = "open"']) {
    world.write('sandbox.toml', planted);
    assert.equal(await setSetting(projectOf(world), 'sandbox.disk', 2), { trusted: false });
    assert.ok(pending(world));
  }
});

test('a project cannot set what runs on the host', async () => {
  const world = new World();
  world.write('sandbox.toml', '\nnotifyCommand = "true"');
  assert.match(await failureOf(() => pending(world)), "sandbox.toml:2: notify_command cannot be set by a project's");
  world.write('sandbox.toml', 'worktree_dir = "~/.config/autostart"');
  assert.match(await failureOf(() => pending(world)), "sandbox.toml:1: worktree_dir cannot be set by a project's");
});

test("a damaged record trusts nothing, and a newer version's is left alone", async () => {
  const world = new World();
  world.write('sandbox.toml', OPEN);
  await pending(world).trust();
  const record = join(world.stateDir, 'trust', readdirSync(join(world.stateDir, 'trust'))[0]);
  world.write(record, '{"version": 1, "fi');
  const untrusted = pending(world);
  world.write(record, '{"version": 2}');
  assert.match(await failureOf(() => untrusted.trust()), 'written by a newer sandmux');
  assert.is(world.read(record), '{"version": 2}');
});

test.run();
