import { fileURLToPath } from 'node:url';

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\]|[^\S \t\r\n])+/gu;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gu;

/**
 * The ways to read a paste as nothing but a list of paths. Terminals quote a dropped file's path, escape it with
 * backslashes, give it as a `file://` address, or leave it bare, with one on each line.
 */
export function pathReadings(text: string): string[][] {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const words = text.replace(WORD, '').trim() === '' ? (text.match(WORD) ?? []).map(unquote) : [];
  return [lines.filter(Boolean), words]
    .map((items) => items.map(fromAddress))
    .filter((paths) => paths.length > 0 && paths.every((path) => /^~?\/[^\0]+$/.test(path)));
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '',
  );
}

function fromAddress(item: string): string {
  try {
    // Some terminals put this machine's name in the address.
    return /^file:/i.test(item) ? fileURLToPath(item.replace(/^file:\/\/[^/]*/i, 'file://')) : item;
  } catch {
    return item;
  }
}
