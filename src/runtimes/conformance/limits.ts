import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { until } from '../../../fixtures/harness/index.ts';
import type { Topic } from './subject.ts';

export const limits: Topic = (test, setUp) => {
  test('limits: too many processes pause every one of them, and continue lets them go on', async () => {
    const subject = await setUp('max_processes = 5');
    const { world } = subject;
    const script = `for i in 1 2 3; do sleep 4002 & done; read _
      for i in 1 2 3 4 5; do sleep 4007 & done; read _
      node -e 'for (let i = 0; i < 450; i++) child_process.spawn("sleep", ["4003"]).unref(); console.log(6 * 7)'; read _`;
    await subject.start('a', script);
    // The pause can come between any two of the later ones, so the first three are known before those start.
    await until('three sleepers', async () => (await subject.processes('sleep 4002')).length === 3);
    const sleepers = await subject.processes('sleep 4002');
    const window = (await world.session('a'))?.window ?? '';
    await world.tmux('send-keys', '-t', window, 'Enter');
    await world.untilStatus('a', 'paused');
    await until('every process to stand still', () => sleepers.every(standsStill));
    // This is past the kernel's limit for five processes, so that has to be raised as well.
    await world.ok(['continue', 'a', '--max-processes', '500']);
    assert.not.ok(sleepers.some(standsStill));
    await world.tmux('send-keys', '-t', window, 'Enter');
    await world.untilLogs('a', '42');
    assert.is((await subject.processes('sleep 4003')).length, 450);
    assert.is((await subject.processes('sleep 4007')).length, 5);
  });

  test('limits: run ends with 124 at the timeout', async () => {
    const subject = await setUp('timeout = 1');
    assert.is((await subject.run('sleep 4004')).code, 124);
  });

  test('limits: what is written to /tmp counts as disk, and the files stay', async () => {
    const subject = await setUp('disk = 5');
    const { code, stderr } = await subject.run('echo > kept; head -c 20M /dev/zero > /tmp/filler; sleep 4005');
    assert.is(code, 125);
    assert.match(stderr, 'disk');
    assert.ok(existsSync(join(subject.world.project, 'kept')));
  });

  test('limits: cpus is either held by a cgroup or reported at launch', async () => {
    const subject = await setUp('cpus = 0.8');
    await subject.start('a', 'exec sleep 4006');
    const pid = await until('the command', async () => (await subject.processes('sleep 4006'))[0]);
    const reported = (await subject.world.session('a'))?.warnings.some((warning) => /cpus.*not enforced/.test(warning));
    assert.is(reported, !cgroupFile(pid, 'cpu', 'cpu.cfs_quota_us', 'cpu.max')?.startsWith('80000'));
  });

  test('limits: profile test finds every promise of the coding profile kept', async () => {
    const { world } = await setUp();
    const { code, stdout, stderr } = await world.sandmux(['profile', 'test', 'coding']);
    assert.is(code, 0, stdout + stderr);
    assert.match(stdout, 'enforced');
  });
};

/** Stopped by a signal, or frozen with its cgroup. */
function standsStill(pid: string): boolean {
  const freezer = cgroupFile(pid, 'freezer', 'freezer.state', 'cgroup.freeze') ?? '';
  return /^State:\s+T/m.test(readFileSync(`/proc/${pid}/status`, 'utf8')) || /^(FROZEN|1)/.test(freezer);
}

function cgroupFile(pid: string, controller: string, version1: string, version2: string): string | undefined {
  const groups = readFileSync(`/proc/${pid}/cgroup`, 'utf8');
  const legacy = new RegExp(`[:,]${controller}(?:,\\w+)*:(.*)`).exec(groups)?.[1];
  const file = legacy
    ? join('/sys/fs/cgroup', controller, legacy, version1)
    : join('/sys/fs/cgroup', /^0::(.*)/m.exec(groups)?.[1] ?? '', version2);
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
