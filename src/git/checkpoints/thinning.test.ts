import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { storedBytes, workOn } from '../../../fixtures/review.ts';
import { findSession } from '../../records/list.ts';
import { openSessionStore, refresh } from '../../sessions/review/open.ts';
import { takeCheckpoint } from './checkpoints.ts';
import { thin } from './thinning.ts';

const test = tests('thinning');
const range = (from, to, step = 1) => Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);

function keptOf(count, kindOf) {
  const add = (kept, number) => thin([...kept, { number, kind: kindOf(number) }]);
  return range(1, count)
    .reduce(add, [])
    .map(({ number }) => number);
}

test('of a thousand turns the first, the last 50, every tenth of the last 500 and every hundredth stay', () => {
  const kept = keptOf(1000, () => 'turn');
  assert.equal(kept, [1, ...range(100, 500, 100), ...range(510, 950, 10), ...range(951, 1000)]);
});

test('the last turn can be undone however many edits follow it', () => {
  const kept = keptOf(70, (number) => (number <= 5 ? 'turn' : 'edits'));
  assert.equal(kept, [1, 4, 5, 10, 20, ...range(21, 70)]);
});

test('numbers keep their meaning, and what only a thinned checkpoint held is freed', async () => {
  const world = new World();
  const { dir } = await workOn(world, 'a', 'echo 2 > count; head -c 4M /dev/urandom > build');
  const store = await openSessionStore(findSession(world.env, 'a'), world.env);
  assert.ok((await storedBytes(world)) > 4e6);
  // A survey that ran while the command wrote has staged a copy, which counts as in use for a minute.
  await world.sh(`rm build; find ${store.dir}/objects -type f -exec touch -d '2 minutes ago' {} +`, { cwd: dir });
  for (const number of range(3, 61)) {
    world.write(`${dir}/count`, `${number}\n`);
    await takeCheckpoint(store, 'turn');
  }
  await refresh(findSession(world.env, 'a'), world.env);
  assert.match(await world.ok(['diff', 'a', '--turn']), /^-60\n\+61$/m);
  const { code, stderr } = await world.sandmux(['undo', 'a', '--to', '2']);
  assert.is(code, 2);
  assert.match(stderr, /no longer has checkpoint 2[^]*nearest are 1 and 10/);
  await world.ok(['undo', 'a', '--to', '10']);
  assert.is(world.read(`${dir}/count`), '10\n');
  const listed = await world.json(['undo', 'a', '--list', '--json']);
  assert.equal(
    listed.map(({ number }) => number),
    [1, 10, ...range(13, 62)],
  );
  assert.ok((await storedBytes(world)) < 2e6);
  await world.ok(['undo', 'a', '--to', '1']);
  assert.is(await world.sh('ls', { cwd: dir }), 'README.md');
});

test.run();
