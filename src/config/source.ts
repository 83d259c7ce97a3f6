import { parse } from 'toml';
import parser, { type Node } from 'toml/lib/parser.js';
import { UsageError } from '../base/errors.ts';
import { printable, tomlString } from '../base/text.ts';
import { BOUNDS } from './bounds.ts';
import { fold } from './suggest.ts';

/** A settings file's text, with `\n` line ends. */
export interface Source {
  file: string;
  text: string;
}

/** The names that lead to a value, and for an entry of a list its index. */
export type KeyPath = readonly (string | number)[];
export type Table = Record<string, unknown>;

export function parseToml({ file, text }: Source): Table {
  try {
    return parse(text, { maxDepth: BOUNDS.nesting }) as Table;
  } catch (error) {
    const { message, line, location } = error as Error & { line?: number; location?: { start: { line: number } } };
    const at = location?.start.line ?? line;
    const written = text.split('\n')[(at ?? 0) - 1] ?? '';
    throw new UsageError(`${file}${at ? `:${at}` : ''}: this is not valid TOML`, syntaxCure(message, written.trim()));
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** An error that reads `file:line: key problem`. */
export function errorAt(source: Source, path: KeyPath, problem: string, cure: string): UsageError {
  return new UsageError(`${source.file}:${lineOf(source, path)}: ${formatPath(path)} ${problem}`, cure);
}

/** A path as TOML writes it. An entry of a list goes by the name of the list. */
export function formatPath(path: KeyPath): string {
  return path
    .filter((part) => typeof part === 'string')
    .map((part) => (/^[\w-]+$/.test(part) ? part : tomlString(part)))
    .join('.');
}

/** The parser lists every token that could have come next, which helps nobody. */
function syntaxCure(message: string, line: string): string {
  const found = /^Expected .* but (.*) found\.$/s.exec(message)?.[1];
  if (!found) return message.replace(/\S{80,}/g, (long) => `${long.slice(0, 60)}…`);
  if (/^"(\\xa0|[\p{Z}\p{Cf}])"$/iu.test(found) && found !== '" "') {
    return 'It has an invisible character, such as a no-break space from a web page. Type the line again.';
  }
  if (found === '"`"') return 'It has a backtick. Remove the ``` lines around what you pasted, and quote text with ".';
  const place = line ? `in \`${printable(line.length > 60 ? `${line.slice(0, 60)}…` : line)}\`` : 'at its end';
  return (
    `It goes wrong ${place}. A line is \`key = value\`, a [header] or a # comment. ` +
    'Text goes in straight double quotes, or in three of them if it has several lines.'
  );
}

/** The line of the key, however it is spelled. Only errors need one, so the text is parsed again for it. */
function lineOf({ text }: Source, path: KeyPath): number {
  let best = { shared: 0, offset: 0 };
  const visit = (at: KeyPath, node: Node): void => {
    const differs = at.findIndex((part, index) => fold(String(part)) !== fold(String(path[index])));
    const exact = at.filter((part, index) => part === path[index]).length / (at.length + 1);
    const shared = differs < 0 ? at.length + exact : differs;
    if (shared > best.shared) best = { shared, offset: node.offset };
    if (differs >= 0) return;
    const value = (node.key ? node.value : node) as Node;
    if (value.type === 'Array') (value.value as Node[]).forEach((item, index) => visit([...at, index], item));
    if (value.type === 'InlineTable') for (const pair of value.value as Node[]) visit(at.concat(pair.key ?? []), pair);
  };
  let table: KeyPath = [];
  for (const node of parser.parse(text)) {
    if (node.key) visit(table.concat(node.key), node);
    else visit((table = node.value as string[]), node);
  }
  return text.slice(0, best.offset).split('\n').length;
}
