import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, workOn } from '../../../fixtures/review.ts';

const test = tests('where worktrees go, and what is copied into them');

test('no dot folder is in the way, worktree_dir moves new ones, and none is seen from another', async () => {
  const mounts = '[sandbox]\nmounts = ["~:/whole-home:ro"]\n';
  const world = new World({ settings: mounts });
  const placeOf = (branch) => world.ok(['run', '-w', branch, 'sh', '-c', 'touch mark; pwd -P']);
  const first = await placeOf('first');
  assert.is(dirname(dirname(first)), join(world.home, 'sandmux-worktrees'));

  world.write(world.settingsFile, `worktree_dir = "~/elsewhere"\n${mounts}`);
  const second = await placeOf('second');
  assert.is(dirname(dirname(second)), join(world.home, 'elsewhere'));

  const old = first.replace(join(world.home, 'sandmux-worktrees'), join(world.dataDir, 'worktrees'));
  await world.sh(`mkdir -p ${dirname(old)}; git worktree move ${first} ${old}`);
  world.write(world.settingsFile, mounts);
  assert.is(await placeOf('first'), old);
  assert.is(await placeOf('second'), second);
  await placeOf('third');
  const search = 'test -e /whole-home/project/README.md && find /whole-home -name mark';
  assert.is(await world.ok(['run', '-w', 'fourth', 'sh', '-c', search]), '');

  world.write(world.settingsFile, 'worktree_dir = "~/project/trees"\n');
  assert.match((await world.sandmux(['plan', '-w', 'fifth', 'true'])).stderr, 'it is inside the project');
});

test('a copied file is in no commit, whether it is staged, no longer ignored, or from before copies were noted', async () => {
  const world = new World({ settings: '[sandbox]\ncopy_files = ["*.env"]\ngit = "read-write"\n' });
  await commitFiles(world, { '.gitignore': 'ignored.env\n' });
  for (const name of ['ignored', 'plain', 'staged']) world.write(`${name}.env`, 'KEY=secret');
  await workOn(world, 'a', ': > .gitignore; git add staged.env; touch new.env');
  assert.not.match(await world.ok(['diff', 'a']), 'secret');
  const { stderr } = await world.sandmux(['merge', '--rm', 'a']);
  assert.match(stderr, 'plain.env is left out');
  assert.is(await world.sh('git ls-files'), '.gitignore\nREADME.md\nnew.env');

  const { dir } = await workOn(world, 'b', 'touch work');
  await world.sh(`rm ${dir}.json`);
  await world.ok(['commit', 'b', '-m', 'Work']);
  assert.is(await world.sh('git diff --name-only main b'), 'work');
  assert.not.match(await world.sh('git log --all -p'), 'secret');
});

test('a worktree that a killed launch left half made is never committed, and the next start finishes it', async () => {
  const world = new World({ settings: '[sandbox]\ncopy_files = [".env"]\n' });
  world.write('.env', 'KEY=1');
  const { dir } = await workOn(world, 'a', 'cat README.md .env');
  await world.sh('rm README.md .env; mv "$(git rev-parse --git-dir)/index" "$(git rev-parse --git-dir)/index.lock"', {
    cwd: dir,
  });
  world.write(`${dir}.json`, JSON.stringify({ version: 1, finished: false, copied: {} }));
  assert.is((await world.sandmux(['merge', 'a'])).code, 1);
  assert.ok(existsSync(join(world.project, 'README.md')));
  await world.ok(['restart', 'a']);
  assert.is((await world.untilStatus('a', 'stopped', 'failed')).exitCode, 0);
});

test('of two launches for one branch, one starts in a whole worktree, showing its copying, and the other leaves nothing', async () => {
  const world = new World({ settings: '[sandbox]\ncopy_files = [".env"]\n' });
  world.write('.env', 'KEY=1');
  const launch = () => world.sandmux(['new', '-w', 'same', 'cat', 'README.md', '.env']);
  const [won, lost] = (await Promise.all([launch(), launch()])).sort((a, b) => a.code - b.code);
  assert.is(won.code, 0, won.stderr);
  assert.match(won.stderr, 'copying .env (1 of 1)');
  assert.is.not(lost.code, 0);
  const [session, ...others] = await world.json(['list', '--json']);
  assert.equal(others, []);
  assert.is((await world.untilStatus(session.name, 'stopped', 'failed')).exitCode, 0);
  assert.is(await world.sh('git status --short', { cwd: session.dir }), '?? .env');
});

test.run();
