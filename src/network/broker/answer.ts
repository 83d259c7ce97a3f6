import { EventEmitter } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Readable, Transform } from 'node:stream';
import { answerHeaders, without } from '../proxy/headers.ts';
import { Refusal } from '../refusal.ts';
import type { Exchange } from './exchange.ts';
import type { Scrubber } from './scrubber.ts';

const DESCRIBES_THE_BYTES = /^(content-(length|encoding|md5|digest)|digest)$/i;

/** Asks only for encodings that the broker can read, since it must see a secret to take it out. */
export function withReadableEncodings(headers: string[], accepted = ''): string[] {
  const readable = ['gzip', 'br'].filter((name) => accepted.includes(name));
  return [...without(headers, /^accept-encoding$/i), 'Accept-Encoding', readable.join(', ') || 'identity'];
}

/** The decompressed body. Where the answer is cut off, it ends after all that did arrive. */
export function decodedBody(answer: IncomingMessage): Readable {
  const decoder = decoderFor(answer);
  if (!decoder) return answer;
  answer.on('error', () => undefined).once('close', () => decoder.end());
  return answer.pipe(decoder);
}

/** Passes an answer on as it comes, without the secrets in it. */
export function deliver(
  answer: IncomingMessage,
  response: ServerResponse,
  scrubber: Scrubber,
): { body: Exchange['body']; done: Promise<void> } {
  const source = decodedBody(answer);
  const body: Exchange['body'] = new EventEmitter();
  const headers = answerHeaders(answer).map((text) => scrubber.whole(text));
  response.sendDate = false;
  response.writeHead(
    answer.statusCode ?? 502,
    scrubber.whole(answer.statusMessage ?? ''),
    response.req.method === 'HEAD' ? headers : without(headers, DESCRIBES_THE_BYTES),
  );
  response.flushHeaders();
  response.on('drain', () => source.resume()).once('close', () => source.destroy());
  source.on('error', () => undefined);
  source.resume().on('data', (chunk: Buffer) => {
    const clean = scrubber.next(chunk);
    if (!response.write(clean)) source.pause();
    body.emit('data', clean);
  });
  const done = new Promise<void>((resolve) =>
    source.once('close', () => {
      const isWhole = answer.complete && source.readableEnded;
      if (isWhole) body.emit('data', scrubber.rest());
      // The client must see that the answer was cut off, and still get what came.
      if (isWhole) response.end(scrubber.rest());
      else response.socket?.end();
      body.emit('end');
      answer.destroy();
      resolve();
    }),
  );
  return { body, done };
}

function decoderFor({ headers }: IncomingMessage): Transform | undefined {
  const encoding = headers['content-encoding']?.trim().toLowerCase() || 'identity';
  if (encoding === 'identity') return undefined;
  const { createBrotliDecompress, createUnzip, constants } = process.getBuiltinModule('node:zlib');
  if (encoding === 'br') return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
  if (/^((x-)?gzip|deflate)$/.test(encoding)) return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  throw new Refusal(502, 'sandmux cannot check this answer for secrets, because it does not know its encoding');
}
