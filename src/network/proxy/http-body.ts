import { malformed, MAX_HEAD_BYTES, type PlainRequest } from './http-head.ts';
import type { Reader } from './reader.ts';

type Send = (data: Buffer | string) => Promise<void>;

/** Passes on exactly one request's body, so that what follows it is checked as a request of its own. */
export async function forwardBody(body: PlainRequest['body'], reader: Reader, send: Send): Promise<void> {
  if (body !== 'chunked') return forwardBytes(body, reader, send);
  for (let size = await chunkSize(reader); size > 0; size = await chunkSize(reader)) {
    await send(`${size.toString(16)}\r\n`);
    await forwardBytes(size, reader, send);
    if ((await reader.exactly(2)).toString() !== '\r\n') throw malformed('a chunk is longer than it says');
    await send('\r\n');
  }
  // Trailers are dropped, as a proxy may.
  while ((await reader.until('\r\n', MAX_HEAD_BYTES)) !== '');
  await send('0\r\n\r\n');
}

async function forwardBytes(count: number, reader: Reader, send: Send): Promise<void> {
  for (let left = count; left > 0;) {
    const piece = await reader.atMost(left);
    left -= piece.length;
    await send(piece);
  }
}

async function chunkSize(reader: Reader): Promise<number> {
  const digits = /^([0-9a-f]{1,12})(;.*)?$/i.exec(await reader.until('\r\n', MAX_HEAD_BYTES))?.[1];
  if (!digits) throw malformed('the size of a chunk is malformed');
  return parseInt(digits, 16);
}
