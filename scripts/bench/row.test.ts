import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { formatRow, quantile } from './row.ts';

const test = tests("the benchmark's arithmetic");
const row = { measure: 'delay', peer: 'polling', unit: 'ms', ours: [10, 10], timesLess: 4 };

test('the median of two rounds lies between them, so one good round does not meet a target', () => {
  assert.equal([quantile([3, 1], 0.5), quantile([5, 1, 2], 0.5), quantile([1, 2], 1)], [2, 2, 2]);
  assert.match(formatRow({ ...row, peers: [20, 50] }), '3.5× faster (2 to 5) | at least 4× faster | **no**');
  assert.match(formatRow({ ...row, peers: [30, 50] }), '| yes |');
});

test('a round that measured nothing is an error', () => {
  assert.throws(() => formatRow({ ...row, ours: [0, 0], peers: [20, 50] }), /no measurement/);
  for (const nothing of [0, -1, NaN]) {
    const sample = { ...row, timesLess: undefined, atMost: 1, ours: [nothing], peers: [20] };
    assert.throws(() => formatRow(sample), /no measurement/);
  }
});

test('without a target, no CPU time at all is a result', () => {
  assert.match(formatRow({ ...row, timesLess: undefined, ours: [0], peers: [20] }), '0× (0 to 0) | none');
});

test.run();
