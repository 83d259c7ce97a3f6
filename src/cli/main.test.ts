import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';

const test = tests('standard streams');
/** Runs its arguments with stdout and stderr on a pipe whose reader has gone. */
const UNREAD =
  'import os, sys; r, w = os.pipe(); os.close(r); os.dup2(w, 1); os.dup2(w, 2); os.execvp(sys.argv[1], sys.argv[1:])';

test('the exit code tells of the work, whatever became of the output', async () => {
  const world = new World();
  const unread = async (...args) => (await world.exec(['python3', '-c', UNREAD, 'sandmux', ...args])).code;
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

test.run();
