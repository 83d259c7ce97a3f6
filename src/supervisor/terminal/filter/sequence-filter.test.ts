import xterm from '@xterm/headless';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../../fixtures/harness/index.ts';
import { SequenceFilter } from './sequence-filter.ts';

const test = tests('sequence filter');

const PASSED = {
  'text with wide characters': 'añ° 漢字 😀\r\n\x07',
  'colours and movement': '\x1b[38;2;1;2;3m\x1b[4:3m\x1b[2J\x1b[?1049h\x1b[>1u\x1b[2 q\x1b7\x1b(B\x1bM',
  'a title': '\x1b]0;✳ Claude\x07',
  'a link': '\x1b]8;;https://example.com\x1b\\text\x1b]8;;\x1b\\',
  'questions about the terminal': '\x1b]11;?\x07\x1bP+q4d73\x1b\\\x1b[14t\x1b[c',
  'a status report': '\x1b]7501;state=working\x1b\\\x1b]9;4;3\x07',
  'a clipboard write': '\x1b]52;c;aGk=\x07',
};

const DROPPED = {
  'a clipboard read': '\x1b]52;c;?\x07',
  'a clipboard read with ST': '\x1b]52;;?\x1b\\',
  'a clipboard read with a padded number': '\x1b]052;c;?\x07',
  "kitty's clipboard": '\x1b]5522;type=read;\x1b\\',
  'tmux passthrough': '\x1bPtmux;\x1b\x1b]52;c;aGk=\x07\x1b\\',
  'tmux passthrough around ST': '\x1bPtmux;\x1b\x1b]0;x\x1b\x1b\\\x1b\\',
  "tmux's control mode": '\x1bP1000p\x1b\\',
  'a window rename': '\x1bkname\x1b\\',
  'a file transfer': '\x1b]1337;File=name=eA==:eA==\x07',
  'a picture read from a file': '\x1b_Gt=f;L2V0Yw==\x1b\\',
  'moving the window, reading its title, and printing': '\x1b[3;0;0t\x1b[21t\x1b[5i',
  'a C1 control': '\u009d',
};

function run(chunks, clipboard = true) {
  const filter = new SequenceFilter({ clipboard });
  return Buffer.concat(chunks.map((chunk) => filter.push(Buffer.from(chunk)))).toString();
}

function everySplit(text) {
  const bytes = Buffer.from(text);
  const halves = [...bytes.keys()].map((at) => [bytes.subarray(0, at), bytes.subarray(at)]);
  return [...halves, [...bytes].map((byte) => [byte])];
}

for (const [name, sequence] of Object.entries(PASSED)) {
  test(`passes ${name}, however it is split`, () => {
    for (const chunks of everySplit(`a${sequence}b`)) assert.is(run(chunks), `a${sequence}b`);
  });
}

for (const [name, sequence] of Object.entries(DROPPED)) {
  test(`drops ${name}, however it is split`, () => {
    for (const chunks of everySplit(`a${sequence}b`)) assert.is(run(chunks), 'ab');
  });
}

test('drops a clipboard write when the setting is off', () => {
  assert.is(run(['a\x1b]52;c;aGk=\x07b'], false), 'ab');
});

test('a string that is never ended hides output only until the next sequence, or for five seconds', () => {
  assert.is(run(['a\x1b]0;lost', '\x1b[mb']), 'a\x1b[mb');
  let now = 0;
  const filter = new SequenceFilter({ clipboard: true }, () => now);
  assert.is(filter.push(Buffer.from('a\x1bPlost')).toString(), 'a');
  now = 5001;
  assert.is(filter.push(Buffer.from('seen')).toString(), 'seen');
});

test('a string of more than a megabyte is dropped whole', () => {
  assert.is(run(['\x1b]52;c;', ...Array(300).fill('A'.repeat(4096)), '\x07after']), 'after');
});

test('no mix of fragments gets a clipboard sequence to a real parser, and splitting changes nothing', async () => {
  const pieces = [
    '\x1b',
    ']',
    '52;c;?',
    '\x1b]52;c;?',
    '\x07',
    '\x1b\\',
    '\n',
    '\x18',
    '\x7f',
    '\x1b]0;',
    '\x1bP',
    '[',
  ];
  const fragments = [...pieces, '\xc2', '\x9d', '\xc2\x9d', '\xc2\x9c', '\x1b[21t'].map((text) =>
    Buffer.from(text, 'latin1'),
  );
  const terminal = new xterm.Terminal({ allowProposedApi: true, logLevel: 'off' });
  let seen = 0;
  terminal.parser.registerOscHandler(52, () => ++seen > 0);
  const parse = (text) => new Promise((resolve) => terminal.write(text, resolve));
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 12 }), (chunks) => {
      assert.is(run(chunks), run([Buffer.concat(chunks)]));
      terminal.write(`${run(chunks)}\x18`);
    }),
    seeded(5000),
  );
  await parse('');
  assert.is(seen, 0);
  await parse('\x1b\n]52;c;?\x07');
  assert.is(seen, 1, 'the parser does see one that was not filtered');
});

test.run();
