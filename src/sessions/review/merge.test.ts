import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, TWENTY_LINES, workOn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('merge');
const edit = (line, text) => `sed -i '${line}s/.*/${text}/' list.txt`;
const conflictsOf = async (world, name) => (await world.session(name)).conflicts;

test('edits to different parts of a file do not conflict, and land one after another', async () => {
  const world = new World();
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  await workOn(world, 'a', edit(1, 'top'));
  await workOn(world, 'b', edit(20, 'bottom'));
  assert.equal(await conflictsOf(world, 'b'), []);
  await world.sh('echo mine >> README.md; echo staged > staged; git add staged');
  const results = await world.json(['merge', '--json', '--rm', 'a', 'b']);
  assert.equal(
    results.map(({ outcome }) => outcome),
    ['merged', 'merged'],
  );
  assert.match(world.read('list.txt'), /^top\n[^]*bottom\n$/);
  assert.is(await world.sh('git branch; git status --porcelain'), '* main\n M README.md\nA  staged');
  assert.equal(await world.json(['list', '--json']), []);
});

test('committed and open work conflict on both sessions, and after a merge with the base', async () => {
  const world = new World();
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  await workOn(world, 'a', edit(5, 'from a'));
  await world.ok(['commit', 'a', '-m', 'Change a line']);
  const { dir } = await workOn(world, 'b', edit(5, 'from b'));
  assert.equal(await conflictsOf(world, 'a'), [{ with: 'b', files: ['list.txt'] }]);
  assert.equal(await conflictsOf(world, 'b'), [{ with: 'a', files: ['list.txt'] }]);

  const { code, stderr } = await world.sandmux(['merge', 'a', 'b']);
  assert.is(code, 1);
  assert.match(stderr, 'b conflicts with main in list.txt');
  assert.is(await world.sh('git log -1 --format=%s; git status --porcelain'), 'Change a line');
  assert.is(world.read(join(dir, 'list.txt')), TWENTY_LINES.replace('line 5', 'from b'));
  assert.equal(await conflictsOf(world, 'a'), []);
  assert.equal(await conflictsOf(world, 'b'), [{ with: 'main', files: ['list.txt'] }]);

  assert.match((await world.sandmux(['merge', '--mend', 'b'])).stderr, 'will be asked to mend it once it is restarted');
  assert.match(world.read(join(dir, 'list.txt')), /<<<<<<< b\nfrom b\n=======\nfrom a\n>>>>>>> main/);
  assert.match((await world.sandmux(['commit', 'b', '-m', 'x'])).stderr, 'still has conflict markers in list.txt');
  assert.match((await world.sandmux(['merge', 'b'])).stderr, `conflict markers are still there, in ${dir}`);
  await world.ok(['undo', 'b', '--to', '2']);
  assert.is(await world.sh('git status --porcelain; git rev-parse -q --verify MERGE_HEAD || true', { cwd: dir }), '');
});

test("a mended branch lands with the base's own commits still as first parents", async () => {
  const world = new World();
  await workOn(world, 'a', 'echo theirs > README.md');
  await commitFiles(world, { 'README.md': 'mine\n' });
  const before = await world.sh('git rev-parse main');
  await world.sandmux(['merge', '--mend', 'a']);
  world.write(join((await world.session('a')).dir, 'README.md'), 'both\n');
  await world.ok(['merge', 'a']);
  assert.equal([await world.sh('git rev-parse main^1'), world.read('README.md')], [before, 'both\n']);
});

test('the check runs in a sandbox on the merged result, after setup, and its failure moves nothing', async () => {
  const check = 'cat prepared .env; touch $OUTSIDE; ! test -e one -a -e two';
  const world = new World();
  const outside = join(world.home, 'outside');
  const settings = `check = '${check}'\nsetup = "echo set up > prepared"\ncopy_files = [".env"]\nenv = ["OUTSIDE=${outside}"]`;
  world.write(world.settingsFile, `[sandbox]\n${settings}\n`);
  await commitFiles(world, { '.gitignore': 'prepared\n.env\n', '.env': 'KEY=1\n' });
  await workOn(world, 'a', 'touch one');
  await workOn(world, 'b', 'touch two');
  const { code, stdout } = await world.sandmux(['merge', '--json', 'a', 'b']);
  const [first, second] = JSON.parse(stdout);
  assert.equal([code, first.outcome, second.outcome], [1, 'merged', 'check-failed']);
  assert.match(second.output, 'set up\nKEY=1');
  assert.is(await world.sh('git rev-parse main'), first.commit);
  assert.not(existsSync(outside));
  assert.not.match(await world.sh('git worktree list'), '.check');
});

test("the user's uncommitted, untracked and ignored files are never overwritten", async () => {
  const world = new World();
  await world.sh('git config merge.autoStash true');
  await workOn(world, 'a', 'echo theirs | tee README.md new ignored');
  await world.ok(['commit', 'a', '-m', 'Three files']);
  await world.sh('echo ignored > .git/info/exclude');
  for (const file of ['README.md', 'new', 'ignored']) {
    world.write(file, 'mine');
    const { code, stderr } = await world.sandmux(['merge', 'a']);
    assert.equal([code, world.read(file)], [1, 'mine']);
    assert.match(stderr, new RegExp(`main was not moved[^]*${file}`));
    await world.sh(`rm ${file}; git checkout -q .`);
  }
  assert.is(await world.sh('git log --format=%s'), 'First');
});

test('--squash makes one commit, and later work on the same lines merges again', async () => {
  const world = new World();
  await commitFiles(world, { 'list.txt': TWENTY_LINES });
  const { dir } = await workOn(world, 'a', edit(5, 'first'));
  await world.ok(['commit', 'a', '-m', 'One']);
  await world.sh('touch other', { cwd: dir });
  await world.sh('git switch -qc elsewhere');
  await world.ok(['merge', '--squash', '-m', 'Both', 'a']);
  assert.is(await world.ok(['diff', 'a']), '');
  await world.sh(edit(5, 'second'), { cwd: dir });
  await world.ok(['merge', '--squash', '--rm', '-m', 'Again', 'a']);
  assert.is(await world.sh('git log --format=%s main'), 'Again\nBoth\nFiles\nFirst');
  assert.match(await world.sh('git show main:list.txt'), 'second');
  assert.is(await world.sh('git branch; git status --porcelain'), '* elsewhere\n  main');
});

test('a session that is in a turn or has prompts queued is merged only by force', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const { dir } = await world.json(['new', '--json', '-w', 'a', 'claude']);
  await world.ok(['send', 'a', '[[run touch half]] [[hold never]]']);
  await until('the turn to be under way', () => existsSync(join(dir, 'half')));
  const { code, stderr } = await world.sandmux(['merge', '--rm', 'a']);
  assert.equal([code, await world.sh('git log --all --format=%s')], [1, 'First']);
  assert.match(stderr, /a is in the middle of a turn[^]*sandmux wait a[^]*--force/);
  await world.ok(['send', 'a', 'And then this']);
  await world.ok(['stop', 'a']);
  assert.match((await world.sandmux(['merge', 'a'])).stderr, /a has prompts queued[^]*sandmux restart a/);
  await world.ok(['merge', '--force', '--rm', 'a']);
  assert.ok(existsSync(join(world.project, 'half')));
});

test('a commit that the user has rewritten is no part of the diff, and does not come back with the merge', async () => {
  const world = new World();
  await commitFiles(world, { secret: 'oops', feature: 'draft' });
  const { dir } = await workOn(world, 'a', 'touch one');
  await world.sh("git add one; git commit -qm One --author 'Ann <ann@example.com>'; touch two", { cwd: dir });
  await world.sh('git rm -q secret; echo final > feature; git commit -qa --amend -m Final');
  await world.sh('git reflog expire --expire=now --all; git gc -q --prune=now');
  const { files } = await world.json(['diff', 'a', '--json']);
  assert.equal(
    files.map(({ path }) => path),
    ['one', 'two'],
  );
  const { code, stderr } = await world.sandmux(['merge', '--rm', 'a']);
  assert.equal([code, /own work was rebased/.test(stderr)], [0, true], stderr);
  assert.is(await world.sh("git log --all --format='%s, %an'"), 'Work on a, Test\nOne, Ann\nFinal, Test\nFirst, Test');
  assert.is(await world.sh('ls; cat feature'), 'README.md\nfeature\none\ntwo\nfinal');
});

test('a shallow, sparse clone with converted line ends shows and lands only what changed', async () => {
  const world = new World();
  await commitFiles(world, { 'app/list.txt': TWENTY_LINES, 'app/same.txt': 'same\n', 'left/out.txt': 'x\n' });
  await world.sh('git clone -q --depth 1 --sparse -c core.autocrlf=true "file://$PWD" ../clone');
  const cwd = join(world.home, 'clone');
  await world.sh('git sparse-checkout set --sparse-index app', { cwd });
  await workOn(world, 'a', "sed -i 's/line 5/five/' list.txt", '-C', join(cwd, 'app'));
  const { files } = await world.json(['diff', 'a', '--json']);
  assert.equal(files, [{ path: 'app/list.txt', status: 'modified', added: 1, removed: 1 }]);
  await world.sh('git commit -q --allow-empty -m Moved', { cwd });
  await world.ok(['merge', '--rm', 'a']);
  assert.is(await world.sh('git diff --numstat origin/main; git status --porcelain', { cwd }), '1\t1\tapp/list.txt');
  assert.match(world.read(join(cwd, 'app/list.txt')), 'five\r\n');
});

test('the work of a session in a submodule lands in its checkout', async () => {
  const world = new World();
  await world.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib');
  await workOn(world, 'a', 'echo x > new', '-C', 'lib');
  await world.ok(['merge', '--rm', 'a']);
  assert.is(world.read('lib/new'), 'x\n');
});

test.run();
