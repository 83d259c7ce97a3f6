import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { describeFiles, workOn } from '../../../fixtures/review.ts';

const test = tests('a project that has moved, or is old');

test('sessions follow a renamed project, and elsewhere the error gives the cure', async () => {
  const world = new World();
  await world.ok(['new', '-n', 'shared', 'rm', 'README.md']);
  await workOn(world, 'own', 'echo precious > new.txt');
  await world.untilStatus('shared', 'stopped');
  const cwd = join(world.home, 'renamed');
  renameSync(world.project, cwd);
  await world.sh('git clone -q renamed clone', { cwd: world.home });
  for (const command of ['diff', 'rm']) {
    const { code, stderr } = await world.sandmux([command, 'own'], { cwd: join(world.home, 'clone') });
    assert.is(code, 1);
    assert.match(stderr, new RegExp(`gone from ${world.project}\n.*give this command in its new place`));
  }
  await world.ok(['undo', '--yes', 'shared'], { cwd });
  await world.ok(['merge', '--rm', 'own'], { cwd: world.home });
  assert.is(await world.sh('cat *; git status --porcelain; git branch', { cwd }), 'A project.\nprecious\n* main');
  mkdirSync(world.project);
});

test('a project that was copied to another disk is followed after git worktree repair', async () => {
  const world = new World();
  await workOn(world, 'own', 'echo precious > new.txt');
  await world.sh('cp -a project copy; rm -r project', { cwd: world.home });
  const cwd = join(world.home, 'copy');
  assert.match((await world.sandmux(['merge', 'own'], { cwd })).stderr, 'git worktree repair');
  await world.sh('git worktree repair', { cwd });
  await world.ok(['restart', 'own'], { cwd });
  await world.ok(['wait', 'own', '--for', 'stopped'], { cwd });
  await world.ok(['merge', '--rm', 'own'], { cwd });
  assert.is(await world.sh('git show main:new.txt', { cwd }), 'precious');
  mkdirSync(world.project);
});

// The archive is a home in which 0.1.0 ran two sessions. `expected.json` has what `undo --list` printed there, and the
// project's files at each checkpoint.
test('the checkpoints and worktrees of 0.1.0 open whole, and from then on outlast a prune', async () => {
  const world = new World({ git: false });
  await world.sh(`tar xpzf ${world.checkout}/fixtures/stored/checkpoints-0.1.0.tar.gz`, { cwd: world.home });
  const { home, states, list } = JSON.parse(world.read('../expected.json'));
  await world.sh(`grep -rlF ${home} . | xargs sed -i 's|${home}|${world.home}|g'`, { cwd: world.home });
  assert.equal(await world.json(['undo', 'shared', '--list', '--json']), list);

  const { dir } = await world.session('own');
  await world.ok(['merge', '--rm', 'own']);
  assert.equal([world.read('new.txt'), existsSync(dir)], ['precious\n', false]);
  await world.sh(`rm new.txt; git checkout -q --orphan fresh; git rm -rqf --cached .; git commit -q --allow-empty -m Fresh
    git branch -qD main; git reflog expire --expire=now --all; git gc -q --prune=now`);
  await world.ok(['undo', 'shared', '--yes']);
  assert.equal(describeFiles(world.project), states[1]);
  for (const number of [1, 3]) {
    await world.ok(['undo', 'shared', '--yes', '--to', String(number)]);
    assert.equal(describeFiles(world.project), states[number - 1]);
  }
});

test.run();
