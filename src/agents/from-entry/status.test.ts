import * as assert from 'uvu/assert';
import { tests } from '../../../fixtures/harness/index.ts';
import { findAgent } from '../table.ts';

const test = tests('status patterns');

const rulesOf = (settings, name = 'tool') => findAgent(name, { [name]: settings }).interaction.status;
const screen = (...rows) => ({ title: '', rows, brightRow: (y) => rows[y], cursor: { x: 0, y: 0, visible: false } });

test('a pattern counts only at the foot of the screen', () => {
  const { working } = rulesOf({ working_pattern: '(?i)^esc to stop$', status_rows: 2 });
  assert.ok(working(screen('Esc to stop  ', '', 'footer', '')));
  assert.not.ok(working(screen('Esc to stop', 'reply', 'footer')));
});

test('of an input row and a question, the lower one is what the agent shows', () => {
  const { inputBox, askingAtWork } = rulesOf({ input_pattern: '^│ > (Type here)?', waiting_pattern: 'Allow\\?' });
  assert.is(inputBox(screen('It asked: Allow?', '│ > Type here  │')), 'empty');
  assert.is(inputBox(screen('│ > draft │')), 'filled');
  assert.is(inputBox(screen('│ > sent', 'Allow?')), undefined);
  assert.ok(askingAtWork(screen('│ > sent', 'Allow?')));
});

test('an error counts until the next prompt', () => {
  const { failure } = rulesOf({ input_pattern: '^> ', failed_pattern: '^Error: (.*)' });
  assert.is(failure(screen('> one', 'Error: no credit', '> ')), 'no credit');
  assert.is(failure(screen('> one', 'Error: no credit', '> two', 'Done.', '> ')), undefined);
});

test("a built-in agent's pattern can be mended, also where its screen has another layout", () => {
  const changed = screen('✻ Brewing… (q to halt)', '❯ ');
  assert.not.ok(findAgent('claude').interaction.status.working(changed));
  assert.ok(rulesOf({ working_pattern: 'q to halt' }, 'claude').working(changed));
});

test('patterns on which a backtracking engine never ends give their answer', () => {
  for (const working_pattern of ['(a+)+$', `${'(|)'.repeat(40)}x`]) {
    const { working } = rulesOf({ working_pattern });
    assert.not.ok(working(screen(`${'a'.repeat(70)}!`)));
    assert.ok(working(screen('xa')));
  }
});

test.run();
