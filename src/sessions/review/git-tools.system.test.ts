import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';

const test = tests('Git LFS and the hook managers themselves');
const programs = (world) => join(world.checkout, 'fixtures/programs/node_modules');
const numbers = (from) => `seq ${from} ${from + 50_000}`;

async function lfsWorld(settings) {
  const world = new World({ user: 'ordinary', settings });
  await world.sh(`git lfs install; git lfs track '*.bin'; ${numbers(100_000)} > model.bin; ${numbers(200_000)} > same.bin
    : > empty.bin; git add .; git commit -qm Model`);
  return world;
}

test('LFS files are whole in a worktree, read by status, and whole in the checkout after a merge', async () => {
  const world = await lfsWorld(`[sandbox]\ncheck = "${numbers(300_000)} | cmp - model.bin"\n`);
  const work = `${numbers(100_000)} | cmp - model.bin; ${numbers(300_000)} > model.bin; echo small > new.bin; touch same.bin
    git status -s; git diff; git lfs ls-files`;
  await workOn(world, 'a', work);
  assert.match(await world.logs('a'), /^ M model.bin\n\?\? new.bin\n[^]*\+oid sha256:/m);
  assert.not.match(await world.ok(['diff', '--stat', 'a']), 'same.bin');
  await world.sh('touch model.bin');
  assert.not.match((await world.sandmux(['merge', '--rm', 'a'])).stderr, /warning|pointer/);
  const verify = `${numbers(300_000)} | cmp - model.bin; cat new.bin; git status -s; git show HEAD:new.bin | wc -l; git lfs fsck`;
  assert.is(await world.sh(verify), 'small\n3\nGit LFS fsck OK');
  assert.equal(await world.json(['list', '--json']), []);
});

test("an agent's own commit stores its LFS files, also as the repository's first", async () => {
  const world = new World({ user: 'ordinary', settings: '[sandbox]\ngit = "read-write"\n' });
  await commitFiles(world, { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  await world.sh('git lfs install; rm -rf .git/lfs');
  await workOn(world, 'a', 'echo content > a.bin; git add .; git commit -m Model');
  await world.ok(['merge', '--rm', 'a']);
  assert.is(await world.sh('cat a.bin; git status -s; git lfs fsck'), 'content\nGit LFS fsck OK');
});

test('an LFS object that is missing, or is a link to another file, leaves its pointer and a warning', async () => {
  const world = await lfsWorld();
  await world.sh(`${numbers(400_000)} > ~/private; set -- .git/lfs/objects/*/*/*; rm $1; ln -sf ~/private $2`);
  const { stdout, stderr } = await world.sandmux(['run', '-w', 'a', 'head', '-qc7', 'model.bin', 'same.bin']);
  assert.is(stdout, 'versionversion');
  assert.match(stderr, /model.bin and 1 more .*git lfs pull/);
});

test('LFS content goes to a configured storage only where Git LFS has made one', async () => {
  const world = await lfsWorld();
  await workOn(world, 'a', 'echo content > new.bin');
  await world.sh('git config lfs.storage ~/elsewhere');
  assert.match((await world.sandmux(['commit', 'a', '-m', 'New'])).stderr, 'has stored nothing yet');
  await world.sh('test ! -e ~/elsewhere; git lfs env');
  await world.ok(['commit', 'a', '-m', 'New']);
  assert.is(await world.sh('git show a:new.bin | git lfs smudge'), 'content');
});

test('lint-staged formats the work of a worktree that has no packages', async () => {
  const world = new World();
  const config = { 'lint-staged': { '*.txt': 'sed -i s/rough/smooth/' } };
  await commitFiles(world, { '.gitignore': 'node_modules\n', 'package.json': JSON.stringify(config) });
  await world.sh(`mkdir node_modules; cd ${programs(world)}; tar c --exclude='./@*' --exclude='./opencode*' . | tar x -C ${world.project}/node_modules
    cd ${world.project}; npx husky; echo 'npx --no lint-staged' > .husky/pre-commit; git add .; git commit -qnm Husky`);
  await workOn(world, 'a', 'echo rough > a.txt');
  await world.ok(['merge', '--rm', 'a']);
  assert.is(world.read('a.txt'), 'smooth\n');
});

test('lefthook refuses bad work, and its giving up stops the commit too', async () => {
  const world = new World();
  const config = 'pre-commit:\n  commands:\n    check:\n      run: test ! -e bad\n      fail_text: no bad files\n';
  await commitFiles(world, { '.gitignore': 'node_modules\n', 'lefthook.yml': config });
  await world.sh(
    `mkdir node_modules; cp -r ${programs(world)}/lefthook* node_modules; node node_modules/lefthook/bin/index.js install`,
  );
  await workOn(world, 'a', 'touch bad');
  assert.match((await world.sandmux(['commit', 'a', '-m', 'Bad'])).stderr, 'no bad files');
  await world.sh('rm -r node_modules');
  assert.match((await world.sandmux(['commit', 'a', '-m', 'Bad'])).stderr, "A hook could not run: Can't find lefthook");
  assert.is(await world.sh('git log --format=%s main..a'), '');
});

test("pre-commit runs from the checkout's virtual environment", async () => {
  const world = new World();
  const hook = { id: 'check', name: 'check', language: 'system', entry: '.venv/bin/check' };
  const config = JSON.stringify({ repos: [{ repo: 'local', hooks: [hook] }] });
  await commitFiles(world, { '.gitignore': '.venv\n', '.pre-commit-config.yaml': config });
  await world.sh(
    '/usr/bin/python3 -m venv --without-pip --system-site-packages .venv; .venv/bin/python -m pre_commit install',
  );
  const check = `#!${world.project}/.venv/bin/python\nimport sys\nsys.exit("no bad files" if "bad" in sys.argv else 0)\n`;
  world.write('.venv/bin/check', check, 0o755);
  const { dir } = await workOn(world, 'a', 'touch bad');
  assert.match((await world.sandmux(['merge', 'a'])).stderr, 'no bad files');
  await world.sh('mv bad good', { cwd: dir });
  await world.ok(['merge', '--rm', 'a']);
});

test.run();
