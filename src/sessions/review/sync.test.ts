import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles, takeTurn, TWENTY_LINES, workOn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('sync');
const edit = (line, text) => `sed -i '${line}s/line [0-9]*/${text}/' list.txt`;
const diffOf = async (world, name) => (await world.json(['diff', name, '--json'])).files.map(({ path }) => path);

test('uncommitted work stays so, and no undo takes the changes of the base out again', async () => {
  const world = new World();
  await commitFiles(world, { '.gitattributes': '*.txt eol=crlf\n', 'list.txt': TWENTY_LINES, 'old.txt': 'old\n' });
  const { dir: cwd } = await workOn(world, 'a', `${edit(1, 'top')}; echo new > new; echo staged > staged`);
  await world.sh('git add staged', { cwd });
  await world.sh(`${edit(20, 'bottom')}; git rm -q old.txt`);
  await commitFiles(world, { 'theirs.txt': 'theirs\n' });
  assert.is(await world.ok(['sync', 'a']), 'Brought 1 commit of main into a.');
  const status = 'git log -1 --format=%s; git status --porcelain';
  assert.is(await world.sh(status, { cwd }), 'Files\n M list.txt\nA  staged\n?? new');
  assert.match(world.read(join(cwd, 'list.txt')), /^top\r\n[^]*bottom\r\n$/);
  assert.equal([await diffOf(world, 'a'), (await world.session('a')).behind], [['list.txt', 'new', 'staged'], 0]);
  assert.is(await world.ok(['sync', '--all']), 'a has all of main already.');

  const synced = describeFiles(cwd);
  await world.ok(['undo', 'a']);
  assert.equal(await diffOf(world, 'a'), []);
  const undone = describeFiles(cwd);
  await world.ok(['undo', 'a']);
  assert.equal(describeFiles(cwd), synced);
  await world.ok(['undo', 'a', '--to', '1']);
  assert.equal(describeFiles(cwd), undone);
});

test('commits get a merge commit, or are made again on a base that was rewritten', async () => {
  const world = new World();
  const { dir: cwd } = await workOn(world, 'a', 'touch one');
  await world.ok(['commit', 'a', '-m', 'One']);
  await world.sh('touch open', { cwd });
  await commitFiles(world, { secret: 'oops' });
  await world.ok(['sync', 'a']);
  const status = 'git log --first-parent --format=%s; git status --porcelain';
  assert.is(await world.sh(status, { cwd }), "Merge branch 'main' into a\nOne\nFirst\n?? open");
  await world.sh('git mv secret harmless; git commit -q --amend -m Amended');
  await world.ok(['sync', 'a']);
  assert.is(await world.sh(`${status}; ls`, { cwd }), 'One\nAmended\nFirst\n?? open\nREADME.md\nharmless\none\nopen');
  await world.ok(['undo', 'a', '--to', '1']);
  assert.is(await world.sh('ls', { cwd }), 'README.md\nharmless');
});

test('a conflict with a start that was amended stays resolved once it is mended', async () => {
  const world = new World();
  await commitFiles(world, { 'README.md': 'draft\n' });
  const { dir } = await workOn(world, 'a', 'echo agent > README.md');
  await world.sh('echo final > README.md; git commit -qa --amend -m Amended');
  assert.match((await world.sandmux(['merge', 'a', '--mend'])).stderr, 'a conflicts with main in README.md');
  world.write(join(dir, 'README.md'), 'both\n');
  await world.ok(['merge', 'a']);
  assert.is(world.read('README.md'), 'both\n');
});

test('a conflict or a file in the way changes nothing, and the other sessions are synced', async () => {
  const world = new World();
  await world.sh('echo local > .git/info/exclude');
  const sessions = [await workOn(world, 'a', 'echo mine > README.md'), await workOn(world, 'b', 'echo mine > local')];
  await workOn(world, 'c', 'true');
  await world.sh('echo theirs | tee README.md local; git add -f .; git commit -qm Theirs');
  const look = async () => [sessions.map(({ dir }) => describeFiles(dir)), await world.sh('git rev-parse a b')];
  const before = await look();
  const { code, stdout, stderr } = await world.sandmux(['sync', '--all', '--json']);
  assert.equal([code, ...JSON.parse(stdout).map(({ outcome }) => outcome)], [1, 'conflict', 'error', 'synced']);
  assert.match(stderr, /a conflicts with main in README.md[^]*sandmux sync a --mend[^]*local is in the way/);
  assert.equal(await look(), before);
  assert.is((await world.sandmux(['sync'])).code, 2);
});

test('--mend starts a stopped agent on markers that name the branches, and a turn is not synced', async () => {
  const world = new World();
  const agent = installStandIn(world, 'claude');
  const { dir } = await world.json(['new', '--json', '-n', 'a', '-w', 'fix/a', 'claude']);
  await world.ok(['send', 'a', '[[run echo mine > README.md; touch half]] [[hold go]]']);
  await until('the turn to be under way', () => existsSync(join(dir, 'half')));
  await commitFiles(world, { 'README.md': 'theirs\n', other: '' });
  assert.match((await world.sandmux(['sync', 'a'])).stderr, /a is in the middle of a turn[^]*--force/);
  world.write(join(dir, 'go'), '');
  await world.ok(['wait', 'a', '--for', 'idle']);
  await world.ok(['stop', 'a']);

  assert.match(await world.ok(['sync', 'a', '--mend']), 'Started a');
  assert.is(world.read(join(dir, 'README.md')), '<<<<<<< fix/a\nmine\n=======\ntheirs\n>>>>>>> main\n');
  await until('the request', () => agent.prompts().at(-1).includes('- README.md'));
  await world.ok(['wait', 'a', '--for', 'idle']);
  assert.match((await world.sandmux(['commit', 'a'])).stderr, 'still has conflict markers');
  await takeTurn(world, 'a', 'echo both > README.md; rm go half');
  assert.equal(await diffOf(world, 'a'), ['README.md']);
  await world.ok(['merge', 'a', '-m', 'Both']);
  assert.is(await world.sh('git log --format=%s; cat README.md'), 'Both\nFiles\nFirst\nboth');
  await commitFiles(world, { '.envrc': '' });
  assert.match((await world.sandmux(['sync', 'a'])).stderr, '.envrc has changed, so the sandbox can write it until');
});

test('a sync that was mended is undone with its merge, and once that is committed the base stays', async () => {
  const world = new World();
  const { dir: cwd } = await workOn(world, 'a', 'echo mine > README.md');
  await world.ok(['commit', 'a', '-m', 'Mine']);
  await commitFiles(world, { 'README.md': 'theirs\n', other: '' });
  await world.ok(['sync', 'a', '--mend']);
  await world.ok(['undo', 'a', '--to', '2']);
  assert.equal([await world.sh('git status --porcelain', { cwd }), (await world.session('a')).behind], ['', 1]);

  await world.ok(['sync', 'a', '--mend', '--force']);
  world.write(join(cwd, 'README.md'), 'both\n');
  await commitFiles(world, { later: '' });
  await world.ok(['sync', 'a', '--force']);
  await world.ok(['commit', 'a']);
  assert.is(await world.sh('git log -1 --format=%s a; git rev-list --count a..main'), "Merge branch 'main' into a\n0");
  assert.equal(await diffOf(world, 'a'), ['README.md']);
  await world.ok(['undo', 'a', '--to', '1']);
  assert.equal(await diffOf(world, 'a'), []);
});

test('a submodule follows the base, and what a sparse checkout leaves out stays out', async () => {
  const world = new World();
  await world.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib app/lib');
  await commitFiles(world, { 'left/out': 'one' });
  await world.sh('git sparse-checkout set app');
  const { dir: cwd } = await workOn(world, 'a', 'touch app/mine');
  await world.sh('git sparse-checkout disable; cd app/lib; git mv README.md moved; git commit -qm Moved');
  await commitFiles(world, { 'left/out': 'two', 'left/new': '' });
  await world.ok(['sync', 'a']);
  assert.is(await world.sh('ls; ls app/lib; git status --porcelain', { cwd }), 'README.md\napp\nmoved\n?? app/mine');
});

test.run();
