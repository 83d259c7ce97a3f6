import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { killAfter } from '../../../fixtures/faults/shared-repository/fuse.ts';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { commitFiles, storedBytes, takeTurn } from '../../../fixtures/review.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import { findProject } from '../core/project.ts';
import { Git, splitFields } from '../core/run.ts';
import { capture } from './capture.ts';
import { listCheckpoints, takeCheckpoint } from './checkpoints.ts';
import { changedFiles } from './diff.ts';
import { planRestoration, restore } from './restore.ts';
import { stageAll } from './staging.ts';
import { openStore } from './store.ts';
import { survey, wholeRange } from './survey.ts';
import { tidyStore } from './tidy.ts';

const test = tests('what checkpoints store');
const MB = 1024 * 1024;
/** Four large files and 256 small ones, 12 MB in all. */
const DATA = `mkdir data; head -c 8M /dev/urandom | split -b 2M - data/large-
  head -c 4M /dev/urandom | split -b 16K - data/small-; touch -d '1 hour ago' data/*`;

const storeOf = (world, id, dir = world.project, worktree = undefined) =>
  openStore({ id, dir, worktree }, findProject(dir).repository, world.env);
const goBack = async (store, to) => restore(store, await planRestoration(store, await capture(store), to));
const checksums = (world) => world.sh('find * -type f | sort | xargs cksum');
const megabytes = async (world) => (await storedBytes(world)) / MB;

/** What a supervisor does at a start and after a turn. */
async function checkpoint(store, kind = 'turn') {
  const snapshot = await takeCheckpoint(store, kind);
  await survey(store, () => []);
  await tidyStore(store);
  return snapshot;
}

/** The names of the files that git is given to read during the work. */
async function filesReadBy(work) {
  const { run } = Git.prototype;
  const names = [];
  Git.prototype.run = function (args, options) {
    if (args.includes('--add')) names.push(...splitFields(options.input));
    return run.call(this, args, options);
  };
  await work().finally(() => (Git.prototype.run = run));
  return names;
}

test('sessions that start together read and store untracked files once, until the last one goes', async () => {
  const world = new World();
  await world.sh(DATA);
  const files = await checksums(world);
  const stores = await Promise.all(['a', 'b', 'c'].map((id) => storeOf(world, id)));
  const read = await filesReadBy(() => Promise.all(stores.map((store) => checkpoint(store, 'start'))));
  assert.is(read.length, 260);
  assert.ok((await megabytes(world)) < 1.1 * 12);

  await world.sh('rm -r data');
  await checkpoint(await storeOf(world, 'without'), 'start');
  for (const store of stores) {
    await world.sh('rm -rf data');
    await goBack(store, listCheckpoints(store)[0]);
    assert.is(await checksums(world), files);
    rmSync(store.dir, { recursive: true });
  }
  assert.ok((await megabytes(world)) < 0.5);
});

test("a later session takes nothing from another's that has changed or is ignored since", async () => {
  const world = new World();
  await commitFiles(world, { tracked: 'old', dropped: 'old' });
  await world.sh(DATA);
  await checkpoint(await storeOf(world, 'a'), 'start');
  // Only its ctime will show that this file has changed, and git compares that by the whole second.
  const changedAt = statSync(join(world.project, 'data/large-aa')).ctimeMs;
  await until('a later second', () => Date.now() > changedAt + 1100);
  await world.sh(`printf other | dd of=data/large-aa conv=notrunc status=none; touch -r data/large-ab data/large-aa
    rm data/large-ab; mkdir data/large-ab; echo x > data/large-ab/inner; echo 'large-ac\nforced' > .gitignore
    echo new | tee tracked forced; git rm -q dropped; git add -f tracked forced; touch -d '1 hour ago' tracked forced
    git commit -qam Later`);
  const store = await storeOf(world, 'b');
  const read = await filesReadBy(() => takeCheckpoint(store, 'start'));
  assert.equal(read.sort(), ['.gitignore', 'data/large-aa', 'data/large-ab/inner']);
  assert.is(listCheckpoints(store)[0].tree, (await stageAll(store)).tree);
});

test('a neighbour that is being removed costs only the reading', async () => {
  const world = new World();
  await world.sh(DATA);
  const files = await checksums(world);
  const [first, second] = [await storeOf(world, 'a'), await storeOf(world, 'b')];
  await checkpoint(first, 'start');
  await world.sh('rm -r content/pack/*.pack "$(dirname content/??/* | head -1)"', { cwd: first.dir });
  const snapshot = await checkpoint(second, 'start');
  await world.sh(`rm -r data ${first.dir}`);
  await goBack(second, snapshot);
  assert.is(await checksums(world), files);
});

test('worktrees share equal files, and their diffs are those of a commit', async () => {
  const world = new World();
  await commitFiles(world, { '.gitattributes': '*.txt text\n' });
  await world.sh(`${DATA}; printf 'a\\r\\n' > data/lines.txt`);
  for (const branch of ['a', 'b']) {
    const path = join(world.home, branch);
    await world.sh(`git worktree add -q ${path}; cp -a data ${path}`);
    const store = await storeOf(world, branch, path, { path, branch, base: 'main' });
    await checkpoint(store, 'start');
    await world.sh('echo late >> data/small-aa', { cwd: path });
    const { to } = await wholeRange(store);
    assert.equal(await changedFiles(store, { from: (await stageAll(store)).tree, to }), []);
  }
  assert.ok((await megabytes(world)) < 1.1 * 12);
});

test('a large file that grows is stored once, for the session that writes it and for one that looks on', async () => {
  const world = new World();
  await world.sh('head -c 4M /dev/urandom > app.db');
  const [writer, onlooker] = [await storeOf(world, 'a'), await storeOf(world, 'b')];
  const states = [];
  for (let turn = 0; turn < 5; turn++) {
    await world.sh(`echo ${turn} >> app.db`);
    states.push([await checkpoint(writer), await checksums(world)]);
    await checkpoint(onlooker);
  }
  assert.ok((await megabytes(world)) < 1.2 * 4);
  rmSync(writer.dir, { recursive: true });
  for (const [snapshot, files] of states) {
    await goBack(onlooker, snapshot);
    assert.is(await checksums(world), files);
  }
});

test('a supervisor stores only what each turn adds to a large file, also with SHA-256', async () => {
  const world = new World({ git: false });
  installStandIn(world, 'claude');
  await world.sh('git init -q --object-format=sha256; head -c 4M /dev/urandom > app.db');
  const files = await checksums(world);
  await world.ok(['new', '-n', 'a', 'claude']);
  await world.untilStatus('a', 'idle');
  // The list waits for the supervisor's survey, which would otherwise stage a copy of what the next turn writes.
  const count = async () => (await world.json(['undo', 'a', '--list', '--json'])).length;
  for (const [at, line] of ['one', 'two'].entries()) {
    assert.is(await count(), at + 1);
    await takeTurn(world, 'a', `echo ${line} >> app.db`);
  }
  assert.is(await count(), 3);
  assert.ok((await megabytes(world)) < 1.2 * 4);
  await world.ok(['undo', 'a', '--to', '1', '--yes']);
  assert.is(await checksums(world), files);
});

test('a large file that only a survey saw is freed by the first tidying after its minute', async () => {
  const world = new World();
  const store = await storeOf(world, 'a');
  await checkpoint(store, 'start');
  await world.sh('head -c 4M /dev/urandom > build');
  await survey(store, () => []);
  await world.sh('head -c 1M /dev/urandom > build');
  await checkpoint(store);
  assert.ok((await megabytes(world)) > 5);
  await world.sh(`find ${store.dir}/objects -type f -exec touch -d '2 minutes ago' {} +`);
  await tidyStore(store);
  assert.ok((await megabytes(world)) < 1.5);
});

test('a kill at any call of git loses no version', async () => {
  const world = new World();
  await world.sh('head -c 1M /dev/urandom > app.db');
  const [first, store] = [await storeOf(world, 'a'), await storeOf(world, 'b')];
  for (let calls = 0, isKilled = true; isKilled; calls++) {
    appendFileSync(join(world.project, 'app.db'), `${calls}\n`);
    await takeCheckpoint(first, 'turn');
    const work = async () => {
      await takeCheckpoint(store, 'turn');
      appendFileSync(join(world.project, 'app.db'), 'more\n');
      await takeCheckpoint(store, 'turn');
      await tidyStore(store);
    };
    isKilled = await killAfter(calls, () => work().catch(() => undefined));
  }
  rmSync(first.dir, { recursive: true });
  const blobs = listCheckpoints(store).map(({ tree }) => `${tree}:app.db\n`);
  assert.ok(blobs.length > 10);
  assert.not.match(await store.own.text(['cat-file', '--batch-check'], blobs.join('')), 'missing');
  assert.ok((await megabytes(world)) < 1.6);
});

test.run();
