import { existsSync, mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { scratch, tests } from '../../fixtures/harness/index.ts';
import { withLock } from './lock.ts';

const test = tests('locks');

test("work that has lost its lock fails, and leaves the new holder's alone", async () => {
  const path = join(mkdtempSync(join(scratch, 'lock')), 'file');
  assert.is(await withLock(path, (assertHeld) => (assertHeld(), 'done')), 'done');
  assert.not.ok(existsSync(`${path}.lock`));

  const outcome = withLock(path, (assertHeld) => {
    rmdirSync(`${path}.lock`);
    mkdirSync(`${path}.lock`);
    assert.throws(assertHeld, /took over its lock/);
    return 'done';
  });
  assert.match(await outcome.catch((error) => error.message), 'took over its lock');
  assert.ok(existsSync(`${path}.lock`));
});

test.run();
