import { execa } from 'execa';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as assert from 'uvu/assert';
import type { Topic } from './subject.ts';

export const pipes: Topic = (test, setUp) => {
  test('pipes: stdin, stdout and stderr stay apart and byte-exact', async () => {
    const { world } = await setUp();
    world.write('in', randomBytes(5_000_000));
    world.write('noise', randomBytes(2_000_000));
    await world.sh(`cat in | sandmux run sh -c 'cat noise >/dev/stderr & cat /dev/stdin; wait' 2>err | cat >out`);
    assert.is(await world.sh('cmp in out; tail -c 2000000 err | cmp noise -; echo same'), 'same');
  });

  test('pipes: a reader that goes away ends the command, and unread input holds nothing up', async () => {
    const { world } = await setUp();
    const output = await world.sh('{ yes | sandmux run yes || echo "status $?" >status; } | head -n 1; cat status');
    assert.is(output, 'y\nstatus 141');
  });

  test('exit codes: the command’s own, 128 plus a signal, and 127 for one that is not there', async () => {
    const subject = await setUp();
    assert.is((await subject.run('sleep 1000 & exit 7')).code, 7);
    assert.is((await subject.run('kill -KILL $$')).code, 137);
    const missing = await subject.world.sandmux(['run', 'no-such-command']);
    assert.is(missing.code, 127);
    assert.match(missing.stderr, 'no-such-command');
  });

  test('exit codes: a session keeps its own, with its last output', async () => {
    const { world } = await setUp();
    await world.ok(['new', '--name', 'a', 'sh', '-c', 'seq 1 3000; exit 9']);
    await world.ok(['new', '--name', 'b', 'sh', '-c', 'kill -TERM $$']);
    assert.is((await world.untilStatus('a', 'failed', 'stopped')).exitCode, 9);
    assert.is((await world.untilStatus('b', 'failed', 'stopped')).exitCode, 143);
    assert.match(await world.logs('a'), /^2999\n3000$/m);
  });

  test('signals: those sent to sandmux reach the command, which may handle them', async () => {
    const { world } = await setUp();
    const script = 'trap "echo interrupted" INT; trap "exit 5" TERM; echo ready; while :; do sleep 0.05; done';
    const run = execa('sandmux', ['run', 'sh', '-c', script], { ...world.spawnOptions(), reject: false });
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      await Promise.race([once(run.stdout, 'data'), run]);
      run.kill(signal);
    }
    const { stdout, exitCode } = await run;
    assert.equal([stdout, exitCode], ['ready\ninterrupted', 5]);
  });

  test('signals: a command that signals all it can inside does not end its own sandbox', async () => {
    const subject = await setUp();
    assert.is(await subject.ok('pkill node || :; kill -TERM -1 2>/dev/null || :; sleep 0.2; echo alive'), 'alive');
  });
};
