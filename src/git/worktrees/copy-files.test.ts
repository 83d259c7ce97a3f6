import { mkdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles, workOn } from '../../../fixtures/review.ts';
import { copyTree, METHODS } from './copy-tree.ts';
import { copyLiveFiles } from './staged-copy.ts';

const test = tests('copying folders into a worktree');

test('a folder arrives whole, without repositories and pipes, and patterns take no more than they match', async () => {
  const world = new World({ settings: '[sandbox]\ncopy_files = ["deps", "deps/a", "config/*", "plain"]\n' });
  await commitFiles(world, { '.gitignore': 'deps\nconfig\n' });
  for (const name of ['deps/a/b/file', 'deps/-n', 'config/own', 'config/deep/other', 'plain/a/copy']) {
    world.write(name, name, 0o750);
  }
  await world.sh(`ln -s ~/.gitconfig deps/link; ln -s ~ deps/a/home; touch "deps/$(printf '\\377')"`);
  const expected = describeFiles(join(world.project, 'deps'));
  await world.sh('mkfifo deps/a/pipe; git init -q deps/nested; touch deps/nested/file');
  const { dir } = await workOn(world, 'a', 'touch plain/a/new');
  assert.equal(describeFiles(join(dir, 'deps')), expected);
  assert.equal(Object.keys(describeFiles(join(dir, 'config'))), ['own']);
  assert.is(statSync(join(dir, 'deps/a/b/file')).nlink, 1);

  world.write(join(dir, '.gitignore'), '');
  await world.ok(['commit', 'a', '-m', 'Ignore nothing']);
  assert.is(await world.sh('git diff --name-only main a'), '.gitignore\nplain/a/new');
  world.write(join(dir, 'deps/a/b/file'), 'edited');
  const { stderr } = await world.sandmux(['rm', 'a']);
  assert.equal(stderr.match(/\S+(?= \(a copied file)/g), ['deps/a/b/file']);
  await world.sh('rm deps/a/b/file', { cwd: dir });
  await world.ok(['rm', 'a']);
});

test('cp and tar make the same copy, and both report a failure', async () => {
  const world = new World();
  for (let index = 0; index < 40; index++) world.write(`deps/${index}/file`, `${index}`, 0o640);
  await world.sh(`ln -s ~ deps/home; touch "deps/$(printf '\\377')" deps/-C; chmod 555 deps/1`);
  for (const [name, method] of Object.entries(METHODS)) {
    const copy = { from: world.project, to: join(world.root, name), names: ['deps', 'README.md'], env: world.env };
    await copyTree(copy, method);
    assert.equal(describeFiles(copy.to), describeFiles(world.project));
    const failure = await copyTree({ ...copy, names: ['gone'] }, method).catch((error) => error.message);
    assert.match(failure, /could not be copied: .*gone/);
  }
});

test('a link that takes the place of a folder during the copy is not followed', async () => {
  const world = new World();
  for (const name of ['deps/file', '../private/file']) world.write(name, name);
  const copy = { from: world.project, to: join(world.root, 'copy'), names: ['deps'], env: world.env };
  mkdirSync(copy.to);
  let isSwapped = false;
  const onProgress = () => {
    if (isSwapped) return;
    renameSync(join(world.project, 'deps'), join(world.project, 'aside'));
    symlinkSync(join(world.home, 'private'), join(world.project, 'deps'));
    isSwapped = true;
  };
  await copyLiveFiles({ ...copy, onProgress });
  assert.equal(describeFiles(copy.to), { deps: `link to ${world.home}/private` });
});

test.run();
