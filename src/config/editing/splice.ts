import { parse, patch } from '@decimalturn/toml-patch';
import { formatPath, isTable, type Table } from '../source.ts';
import { type Outline, outline, type Pair, startsWith } from './outline.ts';
import { writeValue } from './write-value.ts';

/**
 * Sets one value in a TOML text and leaves every other line as it is. An empty table makes a bare header. Whole lines
 * are spliced here because toml-patch moves comments between tables; it only edits within a list or an inline table.
 */
export function withValue(text: string, path: string[], value: unknown): string {
  const found = outline(text);
  const holder = found.pairs.find((pair) => startsWith(path, pair.path));
  if (!holder) return isTable(value) ? appendSection(text, path, []) : insertPair(text, found, path, value);
  const isSpreadList = Array.isArray(value) && text[holder.value[0]] === '[' && holder.lastLine > holder.firstLine;
  if (holder.path.length < path.length || isSpreadList) return patchWithin(text, holder, path, value);
  return replaceValue(text, holder, writeValue(value));
}

/** Removes a key's line, or a table with the comment above it. */
export function withoutValue(text: string, path: string[]): string {
  const { lines, pairs, sections } = outline(text);
  const holder = pairs.find((pair) => pair.path.length < path.length && startsWith(path, pair.path));
  if (holder) return patchWithin(text, holder, path, undefined);
  const dropped = new Set<number>();
  for (const part of [...pairs, ...sections].filter((part) => startsWith(part.path, path))) {
    for (let line = part.firstLine; line <= part.lastLine; line++) dropped.add(line);
    if (lines[part.firstLine - 1] === '' && !lines[part.lastLine + 1]) dropped.add(part.firstLine - 1);
  }
  return lines.filter((_, line) => !dropped.has(line)).join('\n');
}

/** Sets a value, or removes it when `undefined`, in parsed TOML. */
export function assign(table: Table, [name = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0 && value === undefined) delete table[name];
  else if (rest.length === 0) table[name] = value;
  else {
    if (!Object.hasOwn(table, name) || !isTable(table[name])) table[name] = Object.create(null);
    assign(table[name] as Table, rest, value);
  }
}

function insertPair(text: string, { lines, pairs, sections }: Outline, path: string[], value: unknown): string {
  const table = path.slice(0, -1);
  const written = (depth: number): string => `${formatPath(path.slice(depth))} = ${writeValue(value)}`;
  const insertAt = (line: number, ...added: string[]): string => lines.toSpliced(line, 0, ...added).join('\n');

  // A sibling under the same header, or one that reaches the table by a dotted key.
  const sibling = pairs.findLast((pair) => pair.depth <= table.length && startsWith(pair.path, table));
  if (sibling) {
    const indent = /^[ \t]*/.exec(lines[sibling.firstLine] ?? '')?.[0] ?? '';
    return insertAt(sibling.lastLine + 1, indent + written(sibling.depth));
  }
  const section = sections.find((other) => other.path.length === table.length && startsWith(other.path, table));
  if (section) return insertAt(section.lastLine + 1, written(table.length));
  if (table.length > 0) return appendSection(text, table, [written(table.length)]);
  return sections[0] ? insertAt(sections[0].firstLine, written(0), '') : `${endLine(text)}${written(0)}\n`;
}

function appendSection(text: string, path: string[], body: string[]): string {
  const gap = text === '' || text.endsWith('\n\n') ? '' : '\n';
  return `${endLine(text)}${gap}${[`[${formatPath(path)}]`, ...body].join('\n')}\n`;
}

function endLine(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

function patchWithin(text: string, holder: Pair, path: string[], value: unknown): string {
  const prefix = 'v = ';
  let snippet = prefix + text.slice(...holder.value);
  // toml-patch keeps the old text's kind of quotes even where they cannot hold the new one. A number has none.
  for (const step of typeof value === 'string' ? [0, value] : [value]) {
    const data = parse(snippet) as Table;
    assign(data, ['v', ...path.slice(holder.path.length)], step);
    snippet = patch(snippet, data);
  }
  return replaceValue(text, holder, snippet.slice(prefix.length).trimEnd());
}

function replaceValue(text: string, { value: [start, end] }: Pair, written: string): string {
  return text.slice(0, start) + written + text.slice(end);
}
