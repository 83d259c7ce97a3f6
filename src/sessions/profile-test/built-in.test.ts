import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('profile test on the built-in profiles');

const LIMITS = {
  default: [],
  coding: ['2GB', 50, '1h'],
  research: ['512MB', 10, '30m'],
  batch: ['1GB', 20, '40m'],
  deploy: ['4GB', 100, '30m'],
  review: ['1GB', 30, '1h'],
};

for (const [profile, limits] of Object.entries(LIMITS)) {
  test(`${profile} passes`, async () => {
    const table = await new World({ git: false }).ok(['profile', 'test', profile]);
    const names = ['disk', 'max_processes', 'timeout'];
    const watched = table.match(/^\w+ = \w+(?= +enforced by the watchdog)/gm) ?? [];
    assert.equal(
      [...watched],
      limits.map((limit, index) => `${names[index]} = ${limit}`),
    );
    assert.is(/a direct connection fails +enforced/.test(table), profile !== 'research');
  });
}

test.run();
