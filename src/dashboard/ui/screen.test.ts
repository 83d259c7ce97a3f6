import xterm from '@xterm/headless';
import blessed from 'blessed';
import fc from 'fast-check';
import { Writable } from 'node:stream';
import * as assert from 'uvu/assert';
import { afterTest, seeded, tests } from '../../../fixtures/harness/index.ts';
import { styledRow } from '../../supervisor/features/interaction/screen-text.ts';
import { parseRow } from '../preview/pane.ts';
import { choose, message } from './dialogs.ts';
import { hintsFor } from './keys.ts';
import { openScreen } from './screen.ts';
import { fit, lineWidth, plainText } from './text.ts';
import { box, List, ScrollingText, show } from './widgets.ts';

const test = tests('drawing');

/** A blessed screen full of dots. `frame` gives its rows as they are sent, without the moves after wide characters. */
function dottedScreen(columns, rows, colour = true) {
  const output = Object.assign(new Writable({ write: (_data, _encoding, done) => done() }), { columns, rows });
  const screen = openScreen(output, colour);
  afterTest(() => screen.destroy());
  const parent = box({ parent: screen, ch: '.' });
  const frame = () => {
    screen.render();
    return screen.lines.map((row) => row.reduce((text, [, cell]) => text + cell, '').replace(/\x1b\[\d+G[^]/g, ''));
  };
  return { screen, parent, frame };
}

function open(parent, dialog) {
  const opened = { answers: [] };
  dialog({ open: (build) => parent.append((opened.view = build((answer) => opened.answers.push(answer))).element) });
  opened.view.draw();
  return opened;
}

test('no text sends a control code or leaves its element', () => {
  const { screen, parent, frame } = dottedScreen(12, 3);
  const element = box({ parent, left: 1, width: 10, height: 2 });
  const nasty = fc.constantFrom(...'\x9b\u202e\r\n\t字\u0301\u1ab0\ud800', '\x1b[2J', '\x1b[31m', '\x1b[0;1m', '👨‍👩‍👧');
  fc.assert(
    fc.property(fc.string({ unit: fc.oneof(nasty, fc.string({ unit: 'binary', maxLength: 1 })) }), (printed) => {
      show(element, [parseRow(printed), 'next']);
      const [text, ...below] = frame();
      assert.not.match(text, /[\p{Control}\p{Bidi_Control}\p{Surrogate}]/u);
      assert.equal([screen.lines[0][0][1], screen.lines[0][11][1], lineWidth(text)], ['.', '.', 12]);
      assert.equal(below, ['.next      .', '............']);
      assert.is(lineWidth(fit(printed, 7)), 7);
    }),
    seeded(),
  );
});

test('markup is text, and emoji and CJK take two columns', () => {
  const { parent, frame } = dottedScreen(12, 2);
  show(box({ parent, left: 1, width: 10 }), ['{red-fg}', '😀字abcdefg']);
  assert.equal(frame(), ['.{red-fg}  .', '.😀字abcde….']);
});

test('a wide character that is half covered by a border leaves a blank', async () => {
  const terminal = new xterm.Terminal({ cols: 12, rows: 3, allowProposedApi: true });
  const { screen, parent, frame } = dottedScreen(12, 3);
  screen.program.output.write = (data) => terminal.write(data);
  show(parent, ['', '字字字字字字']);
  frame();
  box({ parent, left: 3, width: 4, border: 'line', content: 'ab' });
  frame();
  screen.program.flush();
  await new Promise((done) => terminal.write('', done));
  assert.is(terminal.buffer.active.getLine(1).translateToString(), '字 │ab│ 字字');
});

test("a session's colours are kept, and dropped under NO_COLOR", async () => {
  const terminal = new xterm.Terminal({ cols: 12, rows: 1, allowProposedApi: true });
  const printed = '\x1b[1;31ma\x1b[22;38;5;200;102mb\x1b[0;38;2;255;0;0m\x1b[4:3mc\x1b[0;2md\x1b[0me';
  await new Promise((done) => terminal.write(printed, done));
  const drawn = (colour) => {
    const { screen, parent, frame } = dottedScreen(5, 1, colour);
    show(parent, [parseRow(styledRow(terminal.buffer.active.getLine(0)))]);
    assert.equal(frame(), ['abcde']);
    const styles = screen.lines[0].map(([attributes]) => screen.codeAttr(attributes).slice(2, -1));
    screen.destroy();
    return styles;
  };
  assert.equal(drawn(true), ['1;31', '102;38;5;200', '4;38;5;196', '38;5;244', '']);
  assert.equal(drawn(false), ['1', '', '4', '', '']);
});

test('a message is a blessed message box, whose title and text are never markup', () => {
  const { parent, frame } = dottedScreen(24, 5);
  const { view } = open(parent, (ui) => message(ui, { title: '{bold}😀', lines: ['{red-fg}\x1b[31m字{/}'] }));
  assert.is(view.element.type, 'message');
  assert.equal(frame(), [
    ' ┌ {bold}😀 ──────────┐ ',
    ' │ {red-fg}�[31m字{/} │ ',
    ' │                    │ ',
    ' │ Enter dismiss      │ ',
    ' └────────────────────┘ ',
  ]);
});

test('a long question scrolls to its last line under its title and buttons, and a click answers it', () => {
  const { parent, frame } = dottedScreen(24, 6);
  const choices = ['a', 'b', 'c'].map((key) => ({ keys: [key], label: 'go', value: key }));
  const { view, answers } = open(parent, (ui) => choose(ui, { title: 'Which?', lines: [...'12345'] }, choices));
  assert.match(frame().join('\n'), /┌ Which\? .*\n.*1.*\n.*2.*\n.*↓ 3 more │ \n │ a go {3}b go {3}c go │/);
  view.movable.move(Infinity);
  view.draw();
  assert.match(frame().join('\n'), /┌ Which\? .*\n.*4.*\n.*5.*\n │ +│ \n │ a go/);
  view.onMouse({ action: 'click', x: 18, y: 4 });
  assert.equal(answers, ['c']);
});

test('a list of any length scrolls as little as it can, and holds few elements', () => {
  const { parent, frame } = dottedScreen(8, 4);
  const items = Array.from({ length: 1000 }, (_, index) => String(index));
  const list = new List(() => items, { parent });
  const moves = fc.array(fc.constantFrom(1, -1, 2, 4, -4, 300, Infinity, -Infinity));
  let top = 0;
  fc.assert(
    fc.property(moves, (steps) => {
      for (const rows of steps) {
        list.move(rows);
        list.draw((item) => item);
        top = Math.max(list.index - 3, Math.min(top, list.index));
        const expected = items.slice(top, top + 4).map((item) => (item === list.selected ? `❯ ${item}` : item));
        assert.equal(
          frame().map((row) => row.trim()),
          expected,
        );
        assert.ok(list.element.children.length <= 9);
      }
    }),
    seeded(),
  );
});

test('growing text is followed, unless it was scrolled up', () => {
  const { parent, frame } = dottedScreen(12, 3);
  const text = new ScrollingText(blessed.scrollabletext({ parent, bottom: 1 }));
  const after = (lines) => {
    text.draw([...lines], { follow: true });
    return frame().map((row) => row.trim());
  };
  assert.equal(after('abc'), ['b', 'c', '............']);
  text.move(-1);
  assert.equal(after('abcd'), ['a', 'b', '... ↓ 2 more']);
  text.move(Infinity);
  assert.equal(after('abcde'), ['d', 'e', '............']);
});

test('a narrow hint bar keeps the pinned keys', () => {
  const key = (hint, pinned = false) => ({ keys: [hint[0]], hint, pinned, enabled: true });
  const hints = hintsFor([key('new'), key('stop'), key('rename'), key('quit', true)], 22);
  assert.equal(
    hints.map(({ line }) => plainText(line)),
    ['n new', 's stop', 'q quit'],
  );
});

test.run();
