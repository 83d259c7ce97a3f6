import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { readShipped } from './files.ts';
import { parseLayer } from './layer.ts';
import { packLayer, shippedLayer } from './shipped.ts';

const test = tests('the shipped settings, as the build packs them');

test('they lose nothing, and a changed file is read anew', () => {
  const source = readShipped();
  const parsed = parseLayer('built-in', source);
  globalThis.SHIPPED_LAYER = packLayer({ ...parsed, top: { marked: true } });
  assert.equal(shippedLayer(source), { ...parsed, top: { marked: true } });
  const changed = { ...source, text: '[profiles.default]\ndisk = 1\n' };
  assert.equal(shippedLayer(changed), parseLayer('built-in', changed));
});

test.run();
