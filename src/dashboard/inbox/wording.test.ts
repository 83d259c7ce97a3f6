import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { readQuestion } from '../../supervisor/features/interaction/question.ts';
import { plainText } from '../ui/text.ts';
import { bodyOf, hintFor, outcomeOf } from './wording.ts';

const test = tests('the wording of the inbox');
const asked = (...rows) => ({ kind: 'question', ...readQuestion({ rows }, undefined) });
const touch = asked(
  'touch a',
  'Proceed?',
  '❯ 1. Yes',
  '  2. Yes, and always allow access to',
  '     ~/shop',
  '  3. No',
);

test('a question and its choices are each shown once, and a wrapped choice whole', () => {
  assert.equal(bodyOf(touch).map(plainText), ['touch a', 'Proceed?']);
  assert.is(touch.choices[1].label, 'Yes, and always allow access to ~/shop');
});

test('the explanation of a choice is kept', () => {
  assert.equal(bodyOf(asked('Which?', '1. Fast   skips the tests', '2. Safe')), [
    'Which?',
    '1. Fast   skips the tests',
  ]);
});

test('a hint does not pass a wider yes off as a plain one', () => {
  assert.equal(
    touch.choices.map((choice) => hintFor(touch, choice)),
    ['Yes', 'Yes, and al…', 'No'],
  );
});

test('an answer is reported as its result', () => {
  const blocked = { kind: 'network', detail: 'blocked files.test' };
  const paused = { kind: 'limit', detail: 'disk limit of 1 MB reached' };
  assert.is(outcomeOf('api', blocked, { key: 'a', label: 'allow' }), 'api may now reach files.test.');
  assert.is(outcomeOf('api', paused, { key: 'c', label: 'continue with disk 2 MB' }), 'api goes on with disk 2 MB.');
  assert.is(outcomeOf('api', touch, touch.choices[2]), 'Answered api: No');
});

test.run();
