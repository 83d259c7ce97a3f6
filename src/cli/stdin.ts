import { isUtf8 } from 'node:buffer';
import { UsageError } from '../base/errors.ts';
import { decodeText, MAX_TEXT_FILE_BYTES } from '../base/text-file.ts';

/** The text on stdin, as it is. It is UTF-8, unless a byte order mark says that it is UTF-16. */
export async function readStdinText(): Promise<string> {
  const bytes = await readStdin();
  if (['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))) return decodeText(bytes, 'stdin');
  if (bytes.includes(0)) {
    throw new UsageError('stdin holds a NUL byte, so it is not text', 'Give UTF-8 text, with line ends between items.');
  }
  if (!isUtf8(bytes)) throw new UsageError('stdin is not UTF-8 text', 'Convert it first, for example with iconv.');
  return bytes.toString();
}

async function readStdin(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_TEXT_FILE_BYTES) {
      throw new UsageError('stdin holds more than 4 MB, the most that sandmux reads', 'Give a shorter text.');
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
