import fc from 'fast-check';
import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { seeded, tests, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, describeFiles } from '../../../fixtures/review.ts';
import { findProject } from '../core/project.ts';
import { capture } from './capture.ts';
import { secureCheckpoints, takeCheckpoint } from './checkpoints.ts';
import { changedFiles, hunksOf } from './diff.ts';
import { planRestoration, restore } from './restore.ts';
import { revertStep } from './revert.ts';
import { stageAll } from './staging.ts';
import { openStore } from './store.ts';

const test = tests('checkpoints');
const storeOf = (world, dir = world.project) => openStore({ id: 'one', dir }, findProject(dir).repository, world.env);
const goBack = async (store, to) => restore(store, await planRestoration(store, await capture(store), to));

async function expectRestored(world, damage) {
  const store = await storeOf(world);
  const before = describeFiles(world.project);
  const snapshot = await capture(store);
  await world.sh(damage);
  assert.not.equal(describeFiles(world.project), before);
  await goBack(store, snapshot);
  assert.equal(describeFiles(world.project), before);
}

for (const [setting, script] of Object.entries({
  autocrlf: 'git config core.autocrlf true',
  'text attributes': "echo '* text=auto eol=lf' > .gitattributes",
  'ident and an encoding': "printf 'id ident\\nwide working-tree-encoding=UTF-16LE\\n' > .gitattributes",
  'a filter':
    "git config filter.r.clean 'tr a-y b-z'; git config filter.r.smudge 'tr b-z a-y'; echo 'lf filter=r' > .gitattributes",
  'a split index': 'git config core.splitIndex true',
  'modes that git ignores': 'git config core.fileMode false',
})) {
  test(`files come back byte for byte with ${setting}`, async () => {
    const world = new World();
    await world.sh(`${script}; printf 'a\\r\\nb\\r\\n' > crlf; printf 'a\\nb\\n' > lf; printf 'a\\r\\nb\\n' > mixed; chmod +x lf
      printf '$Id: 1 $\\n' > id; printf 'a\\0b\\0' > wide; touch -d '1 hour ago' *; git add -A; git commit -qm Files`);
    await expectRestored(world, 'rm crlf lf mixed id wide');
  });
}

test('files that git was told to look away from are saved as they are', async () => {
  const world = new World();
  await commitFiles(world, { assumed: 'old', skipped: 'old' });
  await world.sh(`git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped
    printf new > assumed; printf new > skipped`);
  await expectRestored(world, 'rm assumed; echo x > skipped');
});

test('a repository with SHA-256 and no commit yet works', async () => {
  const world = new World({ git: false });
  await world.sh('git init -q --object-format=sha256; echo x > file');
  await expectRestored(world, 'rm file; touch other');
});

test('undoing a change to .gitignore deletes none of the files that it had hidden', async () => {
  const world = new World();
  await commitFiles(world, { '.gitignore': '.env\nbuild/\n', '.env': 'KEY=1', 'build/out': 'x' });
  await expectRestored(world, 'rm .gitignore; touch new');
});

test('restoring writes through no link that has taken the place of a folder', async () => {
  const world = new World();
  await commitFiles(world, { 'dir/file': 'inside' });
  world.write('../outside/file', 'outside', 0o600);
  const outside = describeFiles(join(world.home, 'outside'));
  await expectRestored(world, 'rm -r dir; ln -s ../outside dir');
  assert.equal(describeFiles(join(world.home, 'outside')), outside);
});

test('in a subfolder nothing outside it is restored or committed', async () => {
  const world = new World();
  await commitFiles(world, { 'sub/file': 'old' });
  const store = await storeOf(world, join(world.project, 'sub'));
  const snapshot = await capture(store);
  await world.sh('echo new > sub/file; echo mine > README.md; git add README.md');
  const range = { from: await world.sh('git rev-parse HEAD'), to: (await stageAll(store)).tree };
  assert.equal(
    (await changedFiles(store, range)).map(({ path }) => path),
    ['sub/file'],
  );
  await goBack(store, snapshot);
  assert.equal([world.read('sub/file'), world.read('README.md')], ['old', 'mine\n']);
});

for (const [where, script] of Object.entries({
  'with hard links': 'true',
  'with copies':
    'mv .git/objects "$ELSEWHERE"; echo "$ELSEWHERE" > alternates; mkdir -p .git/objects/info; mv alternates .git/objects/info',
})) {
  test(`checkpoints outlast what git prunes, ${where}`, async () => {
    const world = new World();
    await world.sh("git gc -q; echo first > file; touch -d '1 hour ago' *; git add file; git commit -qm Draft");
    // Objects that the repository itself only borrows cannot be linked, like those on another disk.
    await world.sh(script, { env: { ELSEWHERE: join(world.home, 'objects') } });
    const store = await storeOf(world);
    const states = [];
    for (const text of ['second', 'third', 'fourth']) {
      states.push([await takeCheckpoint(store, 'turn'), describeFiles(world.project)]);
      await secureCheckpoints(store);
      await world.sh(`echo ${text} > file; git commit -qa --amend -m Final`);
    }
    await world.sh('git reflog expire --expire=now --all; git repack -adq; git prune; rm -rf ../objects');
    for (const [snapshot, files] of states) {
      await goBack(store, snapshot);
      assert.equal(describeFiles(world.project), files);
    }
  });
}

test('a checkpoint that lost an object while it still borrowed changes nothing', async () => {
  const world = new World();
  await world.sh("echo staged > file; touch -d '1 hour ago' file; git add file");
  const store = await storeOf(world);
  const snapshot = await capture(store);
  await world.sh('echo later > file; touch new; git add file; git prune');
  const before = describeFiles(world.project);
  assert.match(await goBack(store, snapshot).catch((error) => error.cure), /missing|unable to read/);
  assert.equal(describeFiles(world.project), before);
});

test('a file that is ignored by now is not overwritten', async () => {
  const world = new World();
  const store = await storeOf(world);
  world.write('notes', 'old');
  const snapshot = await capture(store);
  await world.sh('rm notes');
  await capture(store);
  await world.sh('echo notes > .git/info/exclude; mkdir notes; echo mine > notes/today');
  assert.match(await goBack(store, snapshot).catch(({ message }) => message), 'notes/today is in the way');
  assert.is(world.read('notes/today'), 'mine\n');
});

test('a step is taken back around later changes, and where they meet it says so', async () => {
  const world = new World();
  await world.sh("for f in apart same moded gone; do seq 20 > $f; done; printf '\\0a' > binary; echo x > was-file");
  const store = await storeOf(world);
  const before = await capture(store);
  await world.sh(`sed -i 2s/.*/agent/ apart same moded gone; printf '\\0b' > binary; rm was-file
    echo '* merge=union' > .gitattributes; echo x | tee added adopted`);
  const after = await capture(store);
  await world.sh(`sed -i 19s/.*/mine/ apart same; sed -i 2s/.*/mine/ same; chmod 700 moded; rm gone
    printf '\\0c' > binary; mkdir was-file; echo mine | tee -a was-file/inner adopted new`);
  const { result, kept, overlaps } = await revertStep(store, before, after, await capture(store));
  assert.equal(kept, ['apart', 'moded', 'new']);
  assert.equal(overlaps, ['adopted', 'binary', 'gone', 'same', 'was-file/inner']);
  await goBack(store, result);
  const lines = await world.sh('seq 20');
  const mine = `644 ${JSON.stringify(`${lines.replace('19', 'mine')}\n`)}`;
  const files = describeFiles(world.project);
  assert.equal([files.apart, files.same, files.moded], [mine, mine, `700 ${JSON.stringify(`${lines}\n`)}`]);
  assert.equal(Object.keys(files), ['README.md', 'apart', 'binary', 'gone', 'moded', 'new', 'same', 'was-file']);
});

test('a diff knows renames, and passes over binary and huge files', async () => {
  const world = new World();
  const store = await storeOf(world);
  const from = (await capture(store)).tree;
  await world.sh("mv README.md READ.md; printf '\\0' > binary; seq 500000 > huge; echo é > zé");
  const files = await changedFiles(store, { from, to: (await capture(store)).tree });
  const summary = files.map(({ path, status, added }) => `${path} ${status} ${added}`);
  assert.equal(summary, ['READ.md renamed 0', 'binary added null', 'huge added null', 'zé added 1']);
  assert.equal(await hunksOf(store, files[3]), ['@@ -0,0 +1 @@', '+é']);
});

test('any state of the files can be returned to', async () => {
  const world = new World();
  const store = await storeOf(world);
  const path = fc.constantFrom('a', 'a/b', 'a/b/c', 'd', 'd/e f', '-x', ':(top)*', 'new\nline');
  const entry = fc.record({
    path,
    bytes: fc.uint8Array({ maxLength: 3 }),
    mode: fc.constantFrom(0o644, 0o755, 0o600, 0o750, 0),
  });
  const state = fc.uniqueArray(entry, { selector: (each) => each.path.split('/')[0] });
  const become = (entries) => {
    for (const name of Object.keys(describeFiles(world.project)))
      rmSync(join(world.project, name.split('/')[0]), { recursive: true, force: true });
    for (const { path, bytes, mode } of entries) {
      const file = join(world.project, path);
      mkdirSync(dirname(file), { recursive: true });
      if (mode === 0) symlinkSync('nowhere', file);
      else writeFileSync(file, bytes);
      if (mode !== 0) chmodSync(file, mode);
    }
  };
  const property = fc.asyncProperty(state, state, async (first, second) => {
    become(first);
    const [expected, snapshot] = [describeFiles(world.project), await capture(store)];
    become(second);
    await goBack(store, snapshot);
    assert.equal(describeFiles(world.project), expected);
  });
  await fc.assert(property, seeded(25));
});

test.run();
