import type { IncomingMessage } from 'node:http';

/* Lists of headers have names and values by turns, as Node's `rawHeaders` does. */

export const FOR_THE_PROXY = /^(host|proxy-authorization|proxy-connection)$/i;
const HOP_BY_HOP = /^(connection|keep-alive|upgrade|expect)$/i;

export function without(headers: string[], ...names: RegExp[]): string[] {
  return headers.filter((_, index) => !names.some((name) => name.test(headers[index - (index % 2)] ?? '')));
}

/** What is passed on of a request's headers. */
export function requestHeaders(headers: string[]): string[] {
  return without(headers, FOR_THE_PROXY, HOP_BY_HOP);
}

export function answerHeaders({ rawHeaders }: IncomingMessage): string[] {
  return without(rawHeaders, HOP_BY_HOP, /^transfer-encoding$/i);
}

export function formatHead(methodAndPath: string, headers: string[]): Buffer {
  const lines = headers.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `));
  return Buffer.from(`${methodAndPath} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
}
