import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { decodeText } from './text-file.ts';

const test = tests('text files');
const clean = 'a = "é😀"\nb = 1\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

for (const [form, bytes] of Object.entries({
  'a byte order mark': Buffer.from(`\uFEFF${clean}`),
  CRLF: Buffer.from(clean.replaceAll('\n', '\r\n')),
  'UTF-16LE': utf16(`\uFEFF${clean}`),
  'UTF-16BE': utf16(`\uFEFF${clean}`).swap16(),
  'UTF-16 with no mark': utf16(clean),
})) {
  test(`a file with ${form} reads like a clean one`, () => assert.is(decodeText(bytes, 'f'), clean));
}

test('another encoding is refused with its line', () => {
  assert.throws(() => decodeText(Buffer.from('a\nb = "é"', 'latin1'), 'f'), /f:2: this line is not UTF-8/);
});

test.run();
