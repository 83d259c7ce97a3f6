import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { number, object } from 'zod/mini';
import { scratch, tests } from '../../fixtures/harness/index.ts';
import { StoredFormat } from './stored.ts';

const test = tests('stored formats');
const format = new StoredFormat(() => object({ seconds: number() }), {
  migrations: [
    ({ hours, ...rest }) => ({ ...rest, minutes: hours * 60 }),
    ({ minutes, ...rest }) => ({ ...rest, seconds: minutes * 60 }),
  ],
});

test('each older version is migrated, and keeps its other fields', () => {
  for (const stored of [
    { version: 1, hours: 1 },
    { version: 2, minutes: 60 },
    { version: 3, seconds: 3600 },
  ]) {
    assert.equal(format.parse(JSON.stringify({ ...stored, other: 1 })), { seconds: 3600, other: 1 });
  }
});

test('what is no object, has no version or fails the schema is damaged', () => {
  for (const text of ['', '{"ver', 'null', '3', '[]', '{"seconds":1}', '{"version":3,"seconds":"1"}']) {
    assert.is(format.parse(text), 'damaged', text);
  }
});

test('an update keeps unknown fields, and leaves a newer version alone', () => {
  const file = join(mkdtempSync(join(scratch, 'stored')), 'file.json');
  writeFileSync(file, '{"version":2,"minutes":1,"other":1}');
  format.update(file, { seconds: 5 });
  assert.equal(JSON.parse(readFileSync(file, 'utf8')), { version: 3, other: 1, seconds: 5 });
  writeFileSync(file, '{"version":4}');
  assert.throws(() => format.update(file, { seconds: 5 }), /written by a newer sandmux/);
  assert.is(readFileSync(file, 'utf8'), '{"version":4}');
});

test.run();
