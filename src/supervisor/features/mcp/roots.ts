import type { Transform } from 'node:stream';
import split from 'split2';
import { valueAt } from '../../../agents/tree.ts';
import { parseJson } from '../../../base/stored.ts';

const MAX_MESSAGE_LENGTH = 16 * 1024 * 1024;
const METHOD_NOT_FOUND = -32601;

/**
 * A client's "roots" tell a server which folders to work on, and a file server takes them in place of its arguments. A
 * sandbox must not choose those for a server on the host, so this passes on its messages as those of a client without
 * roots. Each is written anew, so that the server cannot read it differently.
 */
export function withoutRoots(): Transform {
  const toLine = (message: unknown): string => {
    const kept = isObject(message) && cleaned(message);
    return kept ? `${JSON.stringify(kept)}\n` : '';
  };
  return split((line) => [parseJson(line)].flat().map(toLine).join('') || undefined, { maxLength: MAX_MESSAGE_LENGTH });
}

function cleaned(message: Record<string, unknown>): object | undefined {
  if (message.method === 'notifications/roots/list_changed') return undefined;
  const results = keysLike(message, /^result$/iu).map((key) => message[key]);
  if (results.some((result) => isObject(result) && keysLike(result, /^roots$/iu).length > 0)) {
    return { jsonrpc: '2.0', id: message.id, error: { code: METHOD_NOT_FOUND, message: 'This client has no roots' } };
  }
  const capabilities = valueAt(message, 'params.capabilities');
  if (message.method === 'initialize' && isObject(capabilities)) delete capabilities.roots;
  return message;
}

/** Go's JSON parser ignores the letter case of keys. */
function keysLike(object: object, pattern: RegExp): string[] {
  return Object.keys(object).filter((key) => pattern.test(key));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
