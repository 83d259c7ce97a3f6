import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';

const test = tests("the project's hooks guard a worktree's work");
const WRITABLE_GIT = '[sandbox]\ngit = "read-write"\n';
const REFUSES_BAD = 'if git diff --cached --name-only | grep -q bad; then echo no bad files; exit 1; fi\n';
const programs = (world) => join(world.checkout, 'fixtures/programs/node_modules');

async function refusal(world, ...args) {
  const { code, stderr } = await world.sandmux(args);
  assert.is(code, 1, stderr);
  return stderr;
}

test("husky's hooks run with the checkout's packages, for sandmux and for the agent", async () => {
  const world = new World({ settings: WRITABLE_GIT });
  await world.sh(`node ${programs(world)}/husky/bin.js`);
  world.write('node_modules/.bin/lint', `#!/bin/sh\n${REFUSES_BAD}`, 0o755);
  await commitFiles(world, { '.gitignore': 'node_modules\n', '.husky/pre-commit': 'lint\n' });
  const { dir } = await workOn(world, 'a', 'touch bad; git add .; ! git commit -m Unchecked');
  assert.match(await world.logs('a'), 'lint: not found');
  assert.match(await refusal(world, 'merge', 'a'), 'no bad files');

  await world.sh('rm -r .husky/_', { cwd: dir });
  assert.match(await refusal(world, 'commit', 'a', '-m', 'Without its stubs'), 'no bad files');
  await world.sh('git mv bad good', { cwd: dir });
  await world.ok(['merge', 'a']);
  assert.is(await world.sh('git show --format= --name-only'), 'good');
  assert.not(existsSync(join(dir, 'node_modules')));
});

test('a hook that is a link runs if it leads into the project, and else stops the commit until it is mounted', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  for (const path of ['scripts/check', '../private/check']) world.write(path, `#!/bin/sh\n${REFUSES_BAD}`, 0o755);
  await world.sh('ln -s ../../scripts/check .git/hooks/pre-commit');
  await workOn(world, 'a', 'touch bad; git add .; ! git commit -m Bad');
  assert.match(await world.logs('a'), 'no bad files');

  await world.sh('ln -sf ~/private/check .git/hooks/pre-commit');
  await workOn(world, 'b', 'touch good; git add .; ! git commit -m Good');
  assert.match(await world.logs('b'), 'cannot run');
  world.write(world.settingsFile, '');
  assert.match(await refusal(world, 'commit', 'b', '-m', 'Good'), 'pre-commit cannot run');
  world.write(world.settingsFile, '[sandbox]\nmounts = ["~/private/check"]\n');
  await world.ok(['commit', 'b', '-m', 'Good']);
});

test("the user's own folder of hooks comes along, with the files that it links to", async () => {
  const world = new World({ settings: WRITABLE_GIT });
  world.write('../dotfiles/scripts/check', `#!/bin/sh\n${REFUSES_BAD}`, 0o755);
  await world.sh(`cd; mkdir dotfiles/hooks; ln -s ../scripts/check dotfiles/hooks/pre-commit; ln -s dotfiles/hooks .hooks
    git config --global core.hooksPath '~/.hooks'`);
  await workOn(world, 'a', 'touch bad; git add .; ! git commit -m Bad');
  assert.match(await world.logs('a'), 'no bad files');
  world.write(world.settingsFile, '');
  assert.match(await refusal(world, 'commit', 'a', '-m', 'Bad'), 'no bad files');
});

test('pre-merge-commit judges a merge commit on the merged files, and commit-msg the message of a squash', async () => {
  const world = new World();
  await commitFiles(world, {
    '.husky/pre-merge-commit': `echo merging $(git diff --cached --name-only) beside $(cat later); ${REFUSES_BAD}`,
    '.husky/commit-msg': 'grep -q ^fix: "$1" || { echo not conventional; exit 1; }; echo Checked >> "$1"\n',
  });
  await world.sh(`node ${programs(world)}/husky/bin.js`);
  const { dir } = await workOn(world, 'a', 'touch bad');
  await world.sh('echo newer > later; git add .; git commit -qm "fix: later"');
  assert.match(await refusal(world, 'merge', 'a', '-m', 'fix: bad'), /merging bad beside newer\s+no bad files/);
  await world.sh('git mv bad good; git commit -qm "fix: good"', { cwd: dir });
  assert.match(await refusal(world, 'merge', '--squash', 'a'), 'not conventional');
  await world.ok(['merge', '--squash', 'a', '-m', 'fix: all']);
  assert.is(await world.sh('git log -1 --format=%B'), 'fix: all\nChecked');

  await world.sh('touch more; git add .; git commit -qm "fix: more"', { cwd: dir });
  await world.ok(['merge', '--rm', 'a']);
  assert.is(await world.sh('git ls-files :!.husky; git worktree list | wc -l'), 'README.md\ngood\nlater\nmore\n1');
});

test('a hook that finds the repository by itself works on the commit, and leaves no stash behind', async () => {
  const world = new World({ settings: WRITABLE_GIT });
  const hook = 'unset GIT_DIR GIT_WORK_TREE; git stash store "$(git stash create)"; echo hooked >> work; git add work';
  world.write('scripts/hook', `#!/bin/sh -e\n${hook}\n`, 0o755);
  await world.sh('git add .; git commit -qm Hook; ln -s ../../scripts/hook .git/hooks/pre-commit');
  await workOn(world, 'a', 'echo worktree > work');
  await world.ok(['commit', 'a', '-m', 'Work']);
  await world.ok(['new', '-n', 'b', 'sh', '-c', 'echo shared > work']);
  await world.untilStatus('b', 'stopped');
  await world.ok(['commit', 'b', '-m', 'Work']);
  assert.is(
    await world.sh('git show a:work main:work; git stash list; git status -s'),
    'worktree\nhooked\nshared\nhooked',
  );
});

test("husky 8 can write its folder at an install, and the host's stays as it was", async () => {
  const world = new World();
  world.write('.husky/_/husky.sh', 'first');
  await world.sh('git config core.hooksPath .husky');
  const install = 'cat .husky/_/husky.sh; echo second > .husky/_/husky.sh; ! touch .husky/pre-commit';
  assert.is(await world.ok(['run', 'sh', '-ec', install]), 'first');
  assert.is(world.read('.husky/_/husky.sh'), 'first');
});

test.run();
