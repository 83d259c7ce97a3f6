import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { workOn } from '../../fixtures/review.ts';

const test = tests('standard streams');
/** Runs its arguments with stdout and stderr on a pipe whose reader has gone. */
const UNREAD =
  'import os, sys; r, w = os.pipe(); os.close(r); os.dup2(w, 1); os.dup2(w, 2); os.execvp(sys.argv[1], sys.argv[1:])';
const exitCodeUnread = async (world, args) => (await world.exec(['python3', '-c', UNREAD, 'sandmux', ...args])).code;

test('the exit code tells of the work, whatever became of the output', async () => {
  const world = new World();
  const unread = (...args) => exitCodeUnread(world, args);
  // A host session warns before it starts, so this one writes first and works afterwards.
  assert.is(await unread('new', '-n', 'a', '--runtime', 'host', 'cat'), 0);
  assert.is(await unread('wait', 'a', '--json', '--for', 'failed', '--timeout', '0'), 124);
  assert.is(await unread('logs', 'missing'), 1);
  const full = await world.exec(['sh', '-c', 'sandmux list --json >/dev/full']);
  assert.match(full.stderr, 'the output could not be written');
  assert.is(full.code, 1);

  for (const [input, message] of [
    ['a\0notes.txt\0', 'NUL'],
    ['\0notes.txt', 'NUL'],
    [Buffer.from('café', 'latin1'), 'not UTF-8'],
  ]) {
    const { code, stderr } = await world.sandmux(['send', 'a', '-'], { input });
    assert.match(stderr, message);
    assert.is(code, 2);
  }
  await world.ok(['send', 'a', '-'], { input: Buffer.from('\uFEFFmarked é\r\n', 'utf16le') });
  await world.untilLogs('a', 'marked é\nmarked é');
});

test('a merge that nobody reads lands every session, and fails on a conflict or a failed check', async () => {
  const world = new World({ settings: '[sandbox]\ncheck = "seq 1000; test ! -e broken"\n' });
  const scripts = { one: 'echo 1 > README.md', two: 'touch two', clash: 'echo 2 > README.md', broken: 'touch broken' };
  await Promise.all(Object.entries(scripts).map(([name, script]) => workOn(world, name, script)));
  assert.is(await exitCodeUnread(world, ['merge', 'one', 'two']), 0);
  assert.is(await exitCodeUnread(world, ['merge', '--json', 'clash']), 1);
  assert.is(await exitCodeUnread(world, ['merge', 'broken']), 1);
  assert.is(await world.sh('git ls-tree --name-only main; git show main:README.md'), 'README.md\ntwo\n1');
});

test.run();
