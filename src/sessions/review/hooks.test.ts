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

test("husky 8 can write its folder at an install, and the host's stays as it was", async () => {
  const world = new World();
  world.write('.husky/_/husky.sh', 'first');
  await world.sh('git config core.hooksPath .husky');
  const install = 'cat .husky/_/husky.sh; echo second > .husky/_/husky.sh; ! touch .husky/pre-commit';
  assert.is(await world.ok(['run', 'sh', '-ec', install]), 'first');
  assert.is(world.read('.husky/_/husky.sh'), 'first');
});

test.run();
