import { formatTarget, parseTarget, type Target } from '../host.ts';
import { Refusal } from '../refusal.ts';

export const MAX_HEAD_BYTES = 64 * 1024;

export type ProxyRequest = { kind: 'connect'; target: Target } | PlainRequest;

export interface PlainRequest {
  kind: 'plain';
  target: Target;
  method: string;
  path: string;
  version: string;
  /** The header lines to pass on, each with its line end. */
  headers: string;
  /** Its length in bytes, where it is not chunked. */
  body: number | 'chunked';
  upgrade: boolean;
}

const REQUEST_LINE = /^([A-Z-]{1,32}) ([!-~\x80-\xff]+) (HTTP\/1\.[01])$/;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):([\t -~\x80-\xff]*)$/;
const ABSOLUTE_URL = /^http:\/\/(?:[^/?#@\\]*@)?([^/?#]*)([^#]*)/i;
const NOT_PASSED_ON = ['host', 'proxy-authorization', 'proxy-connection'];

/**
 * Parses a request's head, read as Latin-1 and without its closing blank line. It is strict, because a server or a
 * parent proxy that read the same bytes otherwise could be led to a host that was never checked.
 */
export function parseHead(head: string): ProxyRequest {
  const [first = '', ...lines] = head.split('\r\n');
  const [, method, url = '', version = ''] = REQUEST_LINE.exec(first) ?? [];
  if (!method) throw malformed('this is not an HTTP request');
  if (method === 'CONNECT') return { kind: 'connect', target: readTarget(url) };
  const [, authority, rest = ''] = ABSOLUTE_URL.exec(url) ?? [];
  if (authority === undefined) throw malformed('this is a proxy, so ask for a whole http:// URL, or use CONNECT');
  const path = rest.startsWith('/') ? rest : `/${rest}`;
  return { kind: 'plain', target: readTarget(authority, 80), method, path, version, ...readHeaders(lines) };
}

/** The head to send on. It names the host that was checked, whatever the client's own `Host` said. */
export function formatHead({ target, method, path, version, headers }: PlainRequest, parentHeaders?: string): string {
  const authority = formatTarget(target).replace(/:80$/, '');
  const url = parentHeaders === undefined ? path : `http://${authority}${path}`;
  return `${method} ${url} ${version}\r\nHost: ${authority}\r\n${parentHeaders ?? ''}${headers}\r\n`;
}

/** The message is the reason phrase too, since that is all that most clients show of a failed CONNECT. */
export function formatRefusal({ status, message }: Refusal): string {
  const headers = `Content-Type: text/plain\r\nContent-Length: ${message.length + 1}\r\nConnection: close`;
  return `HTTP/1.1 ${status} ${message}\r\n${headers}\r\n\r\n${message}\n`;
}

export function malformed(why: string): Refusal {
  return new Refusal(400, `sandmux: ${why}`);
}

function readTarget(authority: string, defaultPort?: number): Target {
  const target = parseTarget(Buffer.from(authority, 'latin1').toString(), defaultPort);
  if (!target) throw malformed('the host or the port is malformed');
  return target;
}

function readHeaders(lines: string[]): Pick<PlainRequest, 'headers' | 'body' | 'upgrade'> {
  let headers = '';
  let body: PlainRequest['body'] | undefined;
  let upgrade = false;
  for (const line of lines) {
    const [, written, value = ''] = HEADER_LINE.exec(line) ?? [];
    if (!written) throw malformed('a header is malformed');
    const name = written.toLowerCase();
    if (name === 'content-length' || name === 'transfer-encoding') {
      if (body !== undefined) throw malformed('the length of the body is given twice');
      body = readFraming(name, value);
    }
    upgrade ||= name === 'upgrade';
    if (!NOT_PASSED_ON.includes(name)) headers += `${line}\r\n`;
  }
  return { headers, body: body ?? 0, upgrade };
}

function readFraming(name: string, value: string): PlainRequest['body'] {
  if (name === 'content-length' && /^[ \t]*\d{1,15}[ \t]*$/.test(value)) return Number(value);
  if (name === 'transfer-encoding' && /^[ \t]*chunked[ \t]*$/i.test(value)) return 'chunked';
  throw malformed('the length of the body is malformed');
}
