import { readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { KEYS_PAGE, keysPage } from './page.ts';

const test = tests('keys page');

test('it is up to date', async () => {
  assert.fixture(readFileSync(KEYS_PAGE, 'utf8'), await keysPage(), 'Run: npx tsx scripts/keys-page.ts');
});

test.run();
