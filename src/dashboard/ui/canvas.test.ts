import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/index.ts';
import { parseRow } from '../preview/sgr.ts';
import { Canvas } from './canvas.ts';
import { mendWideCells } from './cells.ts';
import { layOutHints } from './hints.ts';
import { fit, lineWidth, plainText } from './text.ts';

const test = tests('drawing');

function draw(paint, colour = true) {
  const row = Array.from({ length: 12 }, () => [0, '.']);
  paint(new Canvas({ rows: [row], colour }, { x: 1, y: 0, width: 10, height: 1 }));
  mendWideCells(row);
  return { row, text: row.map(([, text]) => text.replace(/\x1b\[\d+G/, '')).join('') };
}

test('no text sends a control code or leaves its canvas', () => {
  const nasty = fc.constantFrom(
    '\x1b[2J',
    '\x1b[31m',
    '\x9b',
    '\u202e',
    '\r',
    '\n',
    '\t',
    '字',
    '👨‍👩‍👧',
    '\u0301',
    '\ud800',
  );
  fc.assert(
    fc.property(fc.string({ unit: fc.oneof(nasty, fc.string({ unit: 'binary', maxLength: 1 })) }), (printed) => {
      const { row, text } = draw((canvas) => canvas.line(0, parseRow(printed)));
      assert.not.match(text, /[\p{Control}\p{Bidi_Control}\p{Surrogate}]/u);
      assert.equal([row[0], row[11], row.length], [[0, '.'], [0, '.'], 12]);
      assert.is(lineWidth(fit(printed, 7)), 7);
    }),
    seeded(),
  );
});

test('markup is text, and emoji and CJK take two columns', () => {
  assert.is(draw((canvas) => canvas.line(0, '{red-fg}')).text, '.{red-fg}...');
  assert.is(draw((canvas) => canvas.line(0, '😀字abcdefg')).text, '.😀字abcde….');
});

test('a wide character that is half covered leaves a blank', () => {
  const { text } = draw((canvas) => {
    canvas.line(0, '字字字');
    canvas.line(0, 'ab', 1);
  });
  assert.is(text, '. ab 字.....');
});

test("a session's colours are kept, and dropped under NO_COLOR", () => {
  const spans = parseRow('\x1b[1;31ma\x1b[22;38;5;200;102mb\x1b[0;38;2;1;4;7m\x1b[4:3mc');
  assert.equal(spans, [{ bold: true, fg: 1, text: 'a' }, { bold: false, fg: 200, bg: 10, text: 'b' }, { text: 'c' }]);
  const { row } = draw((canvas) => canvas.line(0, spans), false);
  assert.is(row[2][0], row[3][0]);
});

test('a narrow hint bar keeps the pinned keys', () => {
  const key = (hint, pinned = false) => ({ keys: [hint[0]], hint, pinned, enabled: true });
  const hints = layOutHints([key('new'), key('stop'), key('rename'), key('quit', true)], 22);
  assert.equal(
    hints.map(({ line }) => plainText(line)),
    ['n new', 's stop', 'q quit'],
  );
});

test.run();
