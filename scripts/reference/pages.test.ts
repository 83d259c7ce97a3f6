import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { referencePages } from './pages.ts';

const test = tests('reference pages');

for (const [file, text] of await referencePages()) {
  test(`${basename(file)} is up to date`, () => {
    assert.fixture(readFileSync(file, 'utf8'), text, 'It is stale. Run `npm run reference`.');
  });
}

test.run();
