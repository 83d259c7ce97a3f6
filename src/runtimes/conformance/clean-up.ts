import * as assert from 'uvu/assert';
import { containersOf, untilNoContainer } from '../../../fixtures/engines/index.ts';
import { until } from '../../../fixtures/harness/index.ts';
import type { Subject, Topic } from './subject.ts';

/** Leaves behind a process that heeds no polite signal and has a session of its own. */
const STUBBORN = `(trap '' TERM HUP; exec setsid sleep 4010) >/dev/null 2>&1 &
  until pgrep -xf 'sleep 4010' >/dev/null; do sleep 0.02; done`;

export const cleanUp: Topic = (test, setUp) => {
  test('clean-up: when run returns, nothing of its sandbox runs', async () => {
    const subject = await setUp();
    await subject.ok(STUBBORN);
    assert.equal(await subject.processes('sleep 4010'), []);
  });

  test('clean-up: stop asks politely, leaves nothing, and the session starts again', async () => {
    const subject = await setUp();
    const { world, kind } = subject;
    await subject.start('a', `trap 'echo goodbye >> said; exit' TERM; ${STUBBORN}; echo settled; wait`);
    await world.untilLogs('a', 'settled');
    await world.ok(['stop', 'a']);
    assert.is(world.read('said'), 'goodbye\n');
    assert.equal(await subject.processes('sleep 4010'), []);
    if (kind !== 'bwrap-root' && kind !== 'bwrap-ordinary') assert.equal(await containersOf(world, kind), []);
    await world.ok(['restart', 'a']);
    await until('the new sandbox', async () => (await subject.processes('sleep 4010')).length === 1);
  });

  test('clean-up: kill -9 of the supervisor ends its sandbox', async () => {
    const subject = await setUp();
    await subject.start('a', `${STUBBORN}; echo settled; wait`);
    await subject.world.untilLogs('a', 'settled');
    await killSupervisor(subject);
  });

  test('clean-up: kill -9 of the supervisor ends a paused sandbox too', async () => {
    const subject = await setUp('max_processes = 4');
    await subject.start('a', `${STUBBORN}; for i in 1 2 3 4 5 6; do sleep 4010 & done; wait`);
    await subject.world.untilStatus('a', 'paused');
    await killSupervisor(subject);
  });
};

async function killSupervisor(subject: Subject): Promise<void> {
  const { world, kind } = subject;
  const pid = (await world.session('a'))?.pid;
  assert.ok(pid);
  assert.ok((await subject.processes('sleep 4010')).length > 0);
  process.kill(pid, 'SIGKILL');
  await until('the sandbox to end', async () => (await subject.processes('sleep 4010')).length === 0);
  if (kind !== 'bwrap-root' && kind !== 'bwrap-ordinary') await untilNoContainer(world, kind);
}
