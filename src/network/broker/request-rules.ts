import type { IncomingHttpHeaders } from 'node:http';

/** Longer paths are refused, which bounds the time that matching takes. */
const MAX_PATH_LENGTH = 2048;
const METHOD_OVERRIDE = /^x-(http-)?method(-override)?$/;

/** The one spelling of a request's path, without its query: no needless escape, no empty segment, no `.` or `..`. */
export function normalizePath(url: string): string {
  const path = (url.split(/[?#]/)[0] ?? '').replace(/%([\da-f]{2})|%/gi, (escape, hex?: string) => {
    const character = hex ? String.fromCharCode(parseInt(hex, 16)) : '%';
    return /[\w.~-]/.test(character) ? character : hex ? escape.toUpperCase() : '%25';
  });
  const segments: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return `/${segments.join('/')}${segments.length > 0 && path.endsWith('/') ? '/' : ''}`;
}

/** Whether one of the rules allows the request, however leniently its server may read it. */
export function isAllowed(rules: string[], method: string, url: string, headers: IncomingHttpHeaders = {}): boolean {
  const namesOtherMethod =
    Object.keys(headers).some((name) => METHOD_OVERRIDE.test(name)) ||
    new URLSearchParams(/\?(.*)/.exec(url)?.[1]).has('_method');
  const path = normalizePath(url);
  if (namesOtherMethod || path.length > MAX_PATH_LENGTH) return false;
  const decoded = decodeFully(path).replaceAll('\\', '/');
  if (/(^|\/)\.\.([/;?#\0\s]|$)/.test(decoded)) return false;
  return rules.some((rule) => {
    const [verb, pattern = ''] = rule.split(' ');
    const isMethod = verb === '*' || verb === method || (verb === 'GET' && method === 'HEAD');
    return isMethod && matches(normalizePath(pattern), path) && matches(decodeFully(pattern), decoded);
  });
}

function decodeFully(path: string): string {
  const decoded = path.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return decoded === path ? path : decodeFully(decoded);
}

/** `*` stands for any text in one segment, and a segment `**` for any number of segments. */
function matches(pattern: string, path: string): boolean {
  const segmentsOf = (text: string): string[] => text.split('/').filter(Boolean);
  return fits(segmentsOf(pattern), segmentsOf(path), '**', (wanted, segment) =>
    fits([...wanted], [...segment], '*', (a, b) => a === b),
  );
}

/** It goes back only to the last wildcard. A regular expression could be made to take minutes. */
function fits(pattern: string[], items: string[], any: string, isLike: (a: string, b: string) => boolean): boolean {
  let [at, item] = [0, 0];
  let retry: [number, number] | undefined;
  while (item < items.length) {
    const wanted = pattern[at];
    if (wanted === any) retry = [++at, item];
    else if (wanted !== undefined && isLike(wanted, items[item] ?? '')) [at, item] = [at + 1, item + 1];
    else if (retry) [at, item] = [retry[0], ++retry[1]];
    else return false;
  }
  return pattern.slice(at).every((wanted) => wanted === any);
}
