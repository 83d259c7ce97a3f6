import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { readConfigFile, valuesOf } from './config-file.ts';
import { findProject } from './project.ts';

const test = tests('finding the project');
const find = (world, path) => findProject(join(world.home, path), world.home);

test('a subfolder and a worktree belong to the main checkout', async () => {
  const world = new World();
  await world.sh('mkdir sub; git worktree add -q ../linked');
  assert.is(find(world, 'project/sub').root, world.project);
  assert.is(find(world, 'linked').root, world.project);
  assert.is(find(world, 'linked').repository.gitDir, join(world.project, '.git/worktrees/linked'));
});

test('the worktrees of a bare repository and of a submodule share its root', async () => {
  const world = new World();
  await world.sh(`git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../of-bare main
    git -c protocol.file.allow=always submodule -q add ../bare.git lib; git -C lib worktree add -q ../../of-lib`);
  assert.is(find(world, 'of-bare').root, join(world.home, 'bare.git'));
  assert.is(find(world, 'project/lib').root, join(world.project, 'lib'));
  assert.is(find(world, 'of-lib').root, join(world.project, 'lib'));
});

for (const [plant, script] of Object.entries({
  'a file that names another repository': 'echo "gitdir: $HOME/project/.git" > .git',
  "a file that names another's worktree": 'echo "gitdir: $HOME/project/.git/worktrees/linked" > .git',
  'a file that names a separate git folder':
    'git init -q --separate-git-dir ../apart ../own; git -C ../own commit -q --allow-empty -m First; cp ../own/.git .',
  'a link': 'ln -s ../project/.git .git',
  'a folder with a commondir':
    'git init -q; echo "$HOME/project/.git" > .git/commondir; echo "$PWD/.git" > .git/gitdir',
  'a folder with linked objects': 'git init -q; rm -r .git/objects; ln -s "$HOME/project/.git/objects" .git/objects',
})) {
  test(`a planted .git is ignored: ${plant}`, async () => {
    const world = new World();
    await world.sh(`git worktree add -q ../linked; mkdir ../plain; cd ../plain; ${script}`);
    const root = join(world.home, 'plain');
    assert.equal(find(world, 'plain'), { root, disowned: join(root, '.git') });
  });
}

test('a pipe named .git does not stall it', async () => {
  const world = new World();
  await world.sh('mkdir sub; mkfifo sub/.git');
  assert.is(find(world, 'project/sub').root, world.project);
});

test('a repository of dotfiles in the home is no project', async () => {
  const world = new World({ git: false });
  await world.sh('git init -q "$HOME"');
  assert.equal(find(world, 'project'), { root: world.project });
});

test('configuration files read as git reads them', async () => {
  const world = new World({ git: false });
  const file = world.write(
    'config',
    '\uFEFF# hooksPath = no\r\n[Core] HooksPath = one ; why\r\n[alias "a]b"]\n hooksPath = other\n x = "[core]"\n' +
      '[core]\n\tbare\n hookspath = "two #2"/\\\nthree\\\\ \n',
  );
  const expected = (await world.sh('git config -f config --get-all core.hooksPath')).split('\n');
  assert.is(expected.length, 2);
  assert.equal(valuesOf(readConfigFile(file), 'core', 'hookspath'), expected);
});

test.run();
