import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { administer, scratch, tests, until } from '../../fixtures/harness/index.ts';
import { findCgroupPlace } from '../runtimes/linux/cgroup-places.ts';
import { DiskMeter } from '../runtimes/linux/disk.ts';
import { TreeSize } from '../runtimes/linux/walk.ts';
import { WriteBound } from '../runtimes/linux/write-bound.ts';
import { RunningClock } from './clock.ts';

const test = tests('measuring');

const megabytes = (count) => randomBytes(count * 2 ** 20);
const folder = () => mkdtempSync(join(scratch, 'limits'));

/** A RAM disk of the test's own, on which nothing else on the machine writes. */
function privateDisk() {
  const dir = folder();
  administer('mount', '-t', 'tmpfs', '-o', 'size=100m', 'tmpfs', dir);
  return dir;
}

test('a walk counts space once, and follows no link', async () => {
  const [dir, elsewhere] = [folder(), folder()];
  writeFileSync(join(elsewhere, 'big'), megabytes(5));
  symlinkSync(elsewhere, join(dir, 'link'));
  writeFileSync(join(dir, 'one'), megabytes(2));
  linkSync(join(dir, 'one'), join(dir, 'two'));
  writeFileSync(Buffer.from(`${dir}/\xff`, 'latin1'), megabytes(1));
  writeFileSync(join(dir, 'sparse'), '');
  truncateSync(join(dir, 'sparse'), 2 ** 30);
  const size = new TreeSize(0);
  await size.walk([dir]);
  assert.is(Math.round(size.total / 2 ** 20), 3);
});

test('the disk meter counts only what was added, and walks only after writes', async () => {
  const dir = privateDisk();
  writeFileSync(join(dir, 'old'), megabytes(30));
  const meter = new DiskMeter([dir, join(dir, 'nested')]);
  const measure = () => Math.round(meter.measure(undefined, 10, () => undefined));
  const settlesAt = (expected) =>
    until(
      () => `${expected} MB, not ${measure()}`,
      () => measure() === expected,
    );
  for (let look = 0; look < 20; look++) assert.is(await measure(), 0);
  assert.is(meter.walks, 0);

  appendFileSync(join(dir, 'old'), megabytes(3));
  await settlesAt(3);
  writeFileSync(join(dir, 'new'), megabytes(4));
  await settlesAt(7);
  rmSync(join(dir, 'new'));
  measure();
  writeFileSync(join(dir, 'newer'), megabytes(5));
  await settlesAt(8);

  const { walks } = meter;
  for (let look = 0; look < 20; look++) await new Promise((resolve) => setImmediate(resolve, measure()));
  assert.is(meter.walks, walks);
});

test('growth is charged only to a sandbox that was reading or writing at the time', () => {
  const dir = privateDisk();
  const sleeper = { pids: () => ['1'], read: () => `syscr: ${calls}\nwrite_bytes: 0\n` };
  let calls = 1;
  const bound = new WriteBound([dir]);
  for (let look = 0; look < 3; look++) bound.update(sleeper);
  writeFileSync(join(dir, 'by another'), megabytes(5));
  bound.update(sleeper);
  assert.is(bound.bytes, 0);
  calls += 1;
  writeFileSync(join(dir, 'its own'), megabytes(2));
  bound.update(sleeper);
  assert.is(bound.bytes, 2 * 2 ** 20);
});

test('the clock leaves out pauses and sleep', () => {
  let now = 0;
  const clock = new RunningClock(1000, () => now);
  const after = (ms) => ((now += ms), clock.seconds());
  clock.start();
  assert.is(after(1500), 1.5);
  clock.stop();
  assert.is(after(2000), 1.5);
  clock.start();
  assert.is(after(500), 2);
  assert.is(after(3_600_000), 3);
});

test('a cgroup goes below ours under version 1, and beside it under version 2', () => {
  const root = folder();
  const files = {
    'pids/mine/cgroup.procs': '',
    'app.slice/cgroup.procs': '',
    'app.slice/cgroup.subtree_control': 'memory pids\n',
    'app.slice/term.scope/cgroup.procs': '',
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  const unified = '0::/app.slice/term.scope\n';
  assert.equal(findCgroupPlace('pids', root, `8:pids:/mine\n${unified}`), { dir: join(root, 'pids/mine'), version: 1 });
  assert.equal(findCgroupPlace('memory', root, unified), { dir: join(root, 'app.slice'), version: 2 });
  assert.is(findCgroupPlace('cpu', root, unified), undefined);
});

test.run();
