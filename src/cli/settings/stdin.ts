import { UsageError } from '../../base/errors.ts';
import { MAX_TEXT_FILE_BYTES } from '../../base/text-file.ts';

export async function readStdin(): Promise<Buffer> {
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
