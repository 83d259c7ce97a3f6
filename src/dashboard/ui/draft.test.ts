import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/index.ts';
import * as edit from './draft.ts';
import { textWidth, wrapRows } from './glyphs.ts';
import { TextField } from './text-field.ts';

const test = tests('editing');
const anyText = fc.string({ unit: fc.constantFrom(...'ab  \n\t字😀\u0301\u200d\x1b'), maxLength: 80, size: 'max' });
/** `|` marks the cursor. */
const draft = (marked) => ({ text: marked.replace('|', ''), cursor: marked.indexOf('|') });
const show = ({ text, cursor }) => `${text.slice(0, cursor)}|${text.slice(cursor)}`;

test('keys erase what a person sees as one character, word or line part', () => {
  for (const [before, motion, after] of [
    ['a👨‍👩‍👧|b', edit.charLeft, 'a|b'],
    ['a|e\u0301b', edit.charRight, 'a|b'],
    ['one twö  |x', edit.wordLeft, 'one |x'],
    ['|, one two', edit.wordRight, '| two'],
    ['a\nb c|d\ne', edit.lineStart, 'a\n|d\ne'],
    ['a\nb c|d\ne', edit.lineEnd, 'a\nb c|\ne'],
    ['|\na', edit.lineStart, '|\na'],
    ['|a', edit.charLeft, '|a'],
    ['a|', edit.charRight, 'a|'],
  ]) {
    assert.is(show(edit.erase(draft(before), motion)), after);
  }
});

test('wrapped rows fit, and hold the whole text', () => {
  fc.assert(
    fc.property(anyText, fc.integer({ min: 4, max: 20 }), (text, columns) => {
      const rows = wrapRows(text, columns).map(({ start, end }) => text.slice(start, end));
      assert.ok(rows.every((row) => textWidth(row) <= columns));
      assert.is(rows.join(''), text.replaceAll('\n', ''));
    }),
    seeded(),
  );
});

test('no motion puts the cursor inside a character', () => {
  const motions = [edit.charLeft, edit.charRight, edit.wordLeft, edit.wordRight, edit.lineStart, edit.lineEnd];
  const places = fc.tuple(fc.nat(9), fc.nat(9)).map(([x, y]) => edit.toPlace(x, y, 8));
  fc.assert(
    fc.property(anyText, fc.array(fc.oneof(fc.constantFrom(...motions), places)), (text, steps) => {
      const moved = steps.reduce(edit.move, edit.draftOf(text));
      assert.ok(edit.insert(moved, 'x').text.isWellFormed());
      assert.is(moved.text, text);
    }),
    seeded(),
  );
});

test('up and down keep their column across a shorter line and wide characters', () => {
  const field = new TextField('字字字字\nab\nabcdef', { multiline: true });
  field.moveRows(-1);
  field.moveRows(-1);
  field.insert('|');
  assert.is(field.text, '字字字|字\nab\nabcdef');
});

test('clearing can be undone', () => {
  const field = new TextField('kept');
  field.text = '';
  field.undo();
  assert.is(field.text, 'kept');
});

test('a one-line field takes a pasted line without its line break', () => {
  const field = new TextField();
  field.insert('a\nb\n');
  assert.is(field.text, 'a b');
});

test.run();
