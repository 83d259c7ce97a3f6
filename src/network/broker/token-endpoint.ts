import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { isTree, type Tree } from '../../agents/home.ts';
import { parseJson } from '../../base/stored.ts';
import { without } from '../proxy/headers.ts';
import type { Origin } from '../proxy/origin.ts';
import { Refusal } from '../refusal.ts';
import { decodedBody } from './answer.ts';

export interface TokenAnswer {
  status: number;
  text: string;
}

/** Makes the call, with these fields in place of the agent's. */
export type Send = (fields?: Tree) => Promise<TokenAnswer>;

/** Serves one call to a provider's token endpoint. */
export type TokenDesk = (
  fields: Tree,
  send: Send,
  how: { isJson: boolean; userAgent?: string },
) => Promise<TokenAnswer>;

const MAX_BYTES = 256 * 1024;
/** Other sessions wait for the answer. */
const PATIENCE_MS = 30_000;

/** Holds the whole request and the whole answer, so that the tokens in them can stay on the host. */
export async function callTokenEndpoint(
  desk: TokenDesk,
  { request, response, origin }: { request: IncomingMessage; response: ServerResponse; origin: Origin },
  { path, headers, scrub }: { path: string; headers: string[]; scrub(text: string): string },
): Promise<void> {
  const written = await readSmall(request);
  const json = parseJson(written);
  const encode = (fields: Tree): string =>
    isTree(json) ? JSON.stringify(fields) : String(new URLSearchParams(fields as Record<string, string>));
  // A refresh token is used up once it is sent, so this call goes on even if the agent hangs up.
  const own = origin.another();
  const send = async (fields?: Tree): Promise<TokenAnswer> => {
    const body = Buffer.from(fields ? encode(fields) : written);
    const framed = [...without(headers, /^(content-length|transfer-encoding)$/i), 'Content-Length', `${body.length}`];
    const answer = await own.request('POST', path, framed, Readable.from([body]), AbortSignal.timeout(PATIENCE_MS));
    return { status: answer.statusCode ?? 502, text: await readSmall(decodedBody(answer)) };
  };
  try {
    const fields = isTree(json) ? json : Object.fromEntries(new URLSearchParams(written));
    const { status, text } = await desk(fields, send, {
      isJson: isTree(json),
      userAgent: request.headers['user-agent'],
    });
    response.writeHead(status, { 'Content-Type': 'application/json' }).end(scrub(text));
  } finally {
    own.close();
  }
}

async function readSmall(stream: Readable): Promise<string> {
  let text = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    text += String(chunk);
    if (text.length > MAX_BYTES) throw new Refusal(400, 'sandmux: this is too long for a sign-in');
  }
  return text;
}
