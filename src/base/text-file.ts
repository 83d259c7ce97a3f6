import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { UsageError } from './errors.ts';

export const MAX_TEXT_FILE_BYTES = 4 * 1024 * 1024;

/** Reads a file that a person saved, whatever its byte order mark and line ends. A missing file is `undefined`. */
export function readTextFile(file: string): string | undefined {
  const bytes = readBoundedFile(file);
  return bytes && decodeText(bytes, file);
}

export function readBoundedFile(file: string): Buffer | undefined {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return undefined;
  if (!stat.isFile()) throw new UsageError(`${file} is not a plain file`, 'Move it away, or put a file there.');
  if (stat.size > MAX_TEXT_FILE_BYTES) {
    throw new UsageError(`${file} is larger than 4 MB, the most that sandmux reads`, 'Make it smaller.');
  }
  return readFileSync(file);
}

/** UTF-8 or UTF-16, with or without a byte order mark, as text with `\n` line ends. */
export function decodeText(bytes: Buffer, file: string): string {
  return decodeExactly(bytes, file)
    .text.replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
}

/** The text with its byte order mark and line ends, and a way back to bytes of the same encoding. */
export function decodeExactly(bytes: Buffer, file: string): { text: string; encode(text: string): Buffer } {
  const encoding = detectEncoding(bytes);
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    const line = bytes.toString().split('\uFFFD')[0]?.split('\n').length;
    throw new UsageError(`${file}:${line}: this line is not UTF-8`, 'Save the file again with the UTF-8 encoding.');
  }
  return {
    text: new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes),
    encode: (text) => (encoding === 'utf-16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding)),
  };
}

/** Without a mark, UTF-16 shows in the zero byte of its first character. */
function detectEncoding([first, second]: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}
