import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../../fixtures/harness/suite.ts';
import { bodyOf, subjectOf, unwrap, wrap } from './message-text.ts';

const test = tests('the words of a commit message');

test('a subject is the first sentence that says something', () => {
  const cases = {
    'please fix the login bug. It fails on Safari.': 'Fix the login bug',
    '\uFEFF# Task\r\n\r\nCan you add a cache, e.g. an LRU one?': 'Add a cache, e.g. an LRU one',
    "Done! I've renamed `parse` to **`read`**:\n\n- src/a.ts": 'Renamed `parse` to `read`',
    'fix(api): handle v1.2 tokens': 'fix(api): handle v1.2 tokens',
    'parseDate drops the zone': 'parseDate drops the zone',
    '```\nError: boom\n```\nmake this stop, please': 'Make this stop',
    'Retry an upload that times out, and tell the user how often it has been tried so far':
      'Retry an upload that times out',
    'ログインを直して。テストも。': 'ログインを直して',
    ' ... ': '',
  };
  for (const [text, subject] of Object.entries(cases)) assert.is(subjectOf(text), subject);
});

test('a subject is always one short line without control codes', () => {
  const isPlain = (text) => /^[^\x00-\x1f\x7f]{0,72}$/u.test(subjectOf(text));
  fc.assert(fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), isPlain), seeded());
});

test('prose is wrapped and code is not, and a pull request gets the paragraphs back', () => {
  const prose = 'The parser now reads a header in any letter case - and 2. keeps the rest. '.repeat(4).trim();
  const text = `${prose}\n\n- ${prose}\n- Short\n\n\`\`\`\n${prose}\n\`\`\``;
  const long = wrap(text)
    .split('\n')
    .filter((line) => line.length > 76);
  assert.equal([long, unwrap(wrap(text))], [[prose], text]);
});

test('a body ends before an offer to do more, and a long one is cut outside its code', () => {
  assert.is(bodyOf('Fixed it.\n\nWould you like me to add a test?'), 'Fixed it.');
  assert.match(bodyOf(`\`\`\`\n${'line\n'.repeat(2000)}`), /^[^]{3900,4000}\nline\n```\n\n\[…\]$/);
});

test.run();
