import { readdirSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { findCgroupPlace } from './cgroup-places.ts';

const test = tests('cgroups, which root has and `nobody` has not');

const limited = (limits, options = {}) => new World({ settings: `[sandbox]\n${limits}\n`, ...options });

test.asRoot('what an ordinary user cannot have enforced is a warning at launch', async () => {
  const { code, stderr } = await limited('cpus = 1\nmemory = 500', { user: 'ordinary' }).sandmux(['run', 'true']);
  assert.is(code, 0);
  assert.match(stderr, /warning: cpus is not enforced.*\n.*warning: memory is enforced only by the watchdog/);
});

test.asRoot('profile test finds cpus enforced where there is a cgroup, and says so where there is none', async () => {
  for (const [user, expected] of [
    ['current', 'enforced'],
    ['ordinary', 'unenforced'],
  ]) {
    const { findings } = await limited('cpus = 2', { user }).json(['profile', 'test', '--json']);
    assert.is(findings.find(({ promise }) => promise === 'cpus = 2').result, expected);
  }
});

test.asRoot("a killed supervisor's cgroup is swept away", async () => {
  const world = limited('max_processes = 20');
  const { id, pid } = await world.json(['new', '--json', '-n', 'api', 'sleep', '600']);
  const exists = () => readdirSync(findCgroupPlace('pids').dir).includes(`sandmux-${id}`);
  assert.ok(exists());
  process.kill(pid, 'SIGKILL');
  await world.untilStatus('api', 'stopped', 'failed');
  await world.ok(['rm', 'api']);
  assert.not(exists());
});

test.run();
