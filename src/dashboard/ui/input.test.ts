import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/index.ts';
import { parseInput } from './input.ts';

const test = tests('terminal input');
const keys = (data) => parseInput(data, true).inputs.map((input) => input.key);

test('every key of a burst arrives, once and in order', () => {
  assert.equal(keys('n\x1b[B\x1bOA\r😀 \x7f\x13\n'), [
    'n',
    'Down',
    'Up',
    'Enter',
    '😀',
    'Space',
    'BSpace',
    'C-s',
    'C-j',
  ]);
  assert.equal(keys('\x1b[1;5D\x1b[1;3C\x1b[3~\x1b[Z\x1b[1~'), ['C-Left', 'C-Right', 'Delete', 'BTab', 'Home']);
});

test('Esc stays a key of its own before another Esc or a sequence', () => {
  assert.equal(keys('\x1b\x1b[A\x1b\x1bq'), ['Escape', 'Up', 'Escape', 'M-q']);
});

test('a lone Esc waits for what may follow', () => {
  assert.equal(parseInput('a\x1b'), { inputs: [{ type: 'key', key: 'a' }], rest: '\x1b' });
  assert.equal(keys('\x1b'), ['Escape']);
});

test('unknown sequences and button releases type nothing', () => {
  assert.equal(parseInput('\x1b[I\x1b[?1;2c\x1b[<0;3;4m\x1b[<65;3;4M').inputs, [
    { type: 'mouse', action: 'wheel-down', x: 2, y: 3 },
  ]);
});

test('a paste is one input wherever the reads cut it', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\x1b', '[', '2', '\n', '\t', '字', '\x03') });
  fc.assert(
    fc.property(text, fc.nat(), (pasted, cut) => {
      const data = `x\x1b[200~${pasted.replaceAll('\n', '\r')}\x1b[201~\x1b[A`;
      const first = parseInput(data.slice(0, cut % data.length));
      const second = parseInput(first.rest + data.slice(cut % data.length));
      assert.equal(
        [...first.inputs, ...second.inputs],
        [
          { type: 'key', key: 'x' },
          { type: 'paste', text: pasted },
          { type: 'key', key: 'Up' },
        ],
      );
    }),
    seeded(),
  );
});

test.run();
