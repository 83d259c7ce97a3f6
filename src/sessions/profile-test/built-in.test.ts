import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('profile test on the built-in profiles');

const LIMITS = {
  default: [],
  coding: [2048, 50, 3600],
  research: [512, 10, 1800],
  batch: [1024, 20, 2400],
  deploy: [4096, 100, 1800],
  review: [1024, 30, 3600],
};

for (const user of ['current', 'ordinary']) {
  for (const [profile, limits] of Object.entries(LIMITS)) {
    test(`${profile} passes for the ${user} user`, async () => {
      const table = await new World({ user, git: false }).ok(['profile', 'test', profile]);
      const names = ['disk', 'max_processes', 'timeout'];
      const watched = table.match(/^\w+ = \d+(?= +enforced by the watchdog)/gm) ?? [];
      assert.equal(
        [...watched],
        limits.map((limit, index) => `${names[index]} = ${limit}`),
      );
      assert.is(/a direct connection fails +enforced/.test(table), profile !== 'research');
    });
  }
}

test.run();
