import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';

const test = tests('worktrees');

test('plan makes nothing, and shows the mounts that the launch then has', async () => {
  const world = new World({ settings: '[sandbox]\ngit = "read-write"\n' });
  await commitFiles(world, { '.vscode/tasks.json': '{}' });
  const mountsOf = async () =>
    (await world.json(['plan', '--json', '-w', 'topic', 'true'])).mounts
      .filter(({ target }) => target.includes('worktrees') || target.startsWith(world.project))
      .map(({ target, writable }) => `${target} ${writable}`)
      .sort();
  const foreseen = await mountsOf();
  assert.is(await world.sh('git branch --list topic; ls .git/worktrees 2>/dev/null || true'), '');
  assert.not(existsSync(join(world.home, 'sandmux-worktrees')));
  await world.ok(['run', '-w', 'topic', 'true']);
  assert.equal(foreseen, await mountsOf());
});

test('git reads in a worktree, of a bare repository and a submodule too, and the checkout stays out of reach', async () => {
  const world = new World({ user: 'ordinary' });
  await world.sh(`git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../linked main
    git -c protocol.file.allow=always submodule -q add ../bare.git lib; git commit -qm Submodule`);
  const script =
    'echo more >> README.md; git status -sb; git diff --name-only; git log -1 --format=%an; ! test -e "$0"';
  for (const cwd of [world.project, join(world.home, 'linked'), join(world.project, 'lib')]) {
    const output = await world.ok(['run', '-w', 'topic', 'sh', '-ec', script, join(cwd, 'README.md')], { cwd });
    assert.is(output, '## topic\n M README.md\nREADME.md\nTest');
  }
  assert.is(await world.sh('git status --porcelain'), '');
});

test('copy_files and setup come first, and a failed setup is shown and retried', async () => {
  const setup = 'echo preparing with $(cat .env); test -e ready || { touch ready; exit 3; }';
  const world = new World({ settings: `[sandbox]\ncopy_files = [".env*", "local"]\nsetup = "${setup}"\n` });
  await commitFiles(world, { '.gitignore': '.env*\nlocal\n' });
  for (const file of ['.env', '.envrc', 'local/deep/file']) world.write(file, 'KEY=1');
  await world.ok(['new', '-n', 'a', '-w', 'a', 'sh', '-c', 'cat local/deep/file; echo >> .envrc; echo agent ran']);
  assert.is((await world.untilStatus('a', 'failed')).exitCode, 3);
  assert.match(await world.logs('a'), /preparing with KEY=1\n.*setup failed with status 3/);
  assert.not.match(await world.logs('a'), 'agent ran');

  await world.ok(['restart', 'a']);
  await world.untilStatus('a', 'stopped');
  assert.match(await world.logs('a'), /preparing with KEY=1\nKEY=1.*Read-only file system\nagent ran/);
  assert.is((await world.json(['plan', '--json', '-w', 'a', 'true'])).argv[0], 'true');
});

test('rm refuses to lose files, keeps a branch with commits, and leaves nothing else', async () => {
  const world = new World();
  const { dir } = await workOn(world, 'a', 'echo x > new.txt; git init -q nested');
  const refusal = await world.sandmux(['rm', 'a']);
  assert.is(refusal.code, 1);
  assert.match(refusal.stderr, /nested\/[^]*new\.txt \(added, not committed\)/);
  await world.sh('rm -r nested', { cwd: dir });
  await world.ok(['commit', 'a', '-m', 'Add a file']);
  assert.match((await world.sandmux(['rm', 'a'])).stderr, 'the branch a stays');

  await workOn(world, 'b', 'touch dropped');
  await world.ok(['rm', '--force', 'b']);
  assert.is(
    await world.sh("git for-each-ref --format='%(refname)'; git show a:new.txt"),
    'refs/heads/a\nrefs/heads/main\nx',
  );
  assert.is(await world.sh(`find .git/worktrees ~/sandmux-worktrees ${world.dataDir}/checkpoints -mindepth 1`), '');
});

test("a worktree has its submodules' files, for the check too, and rm minds edits to them", async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "test -e lib/README.md"\n' });
  await world.sh(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib
    git commit -qm Submodule`);
  const { dir } = await workOn(world, 'a', 'cp lib/README.md copy; echo more >> lib/README.md; git status');
  assert.match((await world.sandmux(['merge', '--rm', 'a'])).stderr, 'lib (a submodule with changes)');
  assert.is(await world.sh('cat copy; git status --porcelain'), 'A project.');
  await world.sh('cp copy lib/README.md', { cwd: dir });
  await world.ok(['rm', 'a']);
});

test('a worktree that was deleted is made again by restart', async () => {
  const world = new World();
  const { dir } = await workOn(world, 'a', 'cat README.md');
  assert.match((await world.sandmux(['new', '-w', 'a', 'true'])).stderr, 'the session a already works on the branch a');
  await world.sh(`rm -rf ${dir}`);
  await world.ok(['restart', 'a']);
  assert.is((await world.untilStatus('a', 'stopped', 'failed')).exitCode, 0);
});

test('a worktree that cannot be had is explained', async () => {
  const world = new World({ git: false });
  const refuses = async (branch, expected) => {
    const { code, stderr } = await world.sandmux(['plan', `--worktree=${branch}`, 'true']);
    assert.is(code, 2);
    assert.match(stderr, expected);
  };
  await refuses('a', 'needs a git repository');
  await world.sh('git init -q');
  await refuses('a', 'has no commit yet');
  await world.sh('git commit -q --allow-empty -m First');
  await refuses('main', 'main is checked out in');
  await refuses('-f', 'cannot be the name of a branch');
  await refuses('a..b', 'cannot be the name of a branch');
  await world.sh('git switch -q --detach');
  await refuses('a', 'is on no branch');
});

test('outside a repository the review commands say that they need one', async () => {
  const world = new World({ git: false });
  await world.ok(['new', '-n', 'a', 'touch', 'file']);
  for (const args of [['diff'], ['undo'], ['merge'], ['commit', '-m', 'x']]) {
    assert.match((await world.sandmux([...args, 'a'])).stderr, /needs a .*git repository/);
  }
  await world.ok(['rm', 'a']);
});

test.run();
