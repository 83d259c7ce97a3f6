import { parseDocument } from '@decimalturn/toml-patch';

type Block = ReturnType<typeof parseDocument>['cst'][number];
type Position = Block['loc']['start'];

/** A `key = value` of the file. Lines count from 0, and `value` is a range of characters. */
export interface Pair {
  /** From the top of the file, spelled as there. */
  path: string[];
  /** How many names of `path` come from the header above. */
  depth: number;
  firstLine: number;
  lastLine: number;
  value: [start: number, end: number];
}

/** A `[header]`. Its comment starts at `firstLine`, and its last value ends on `lastLine`. */
export interface Section {
  path: string[];
  firstLine: number;
  lastLine: number;
}

export interface Outline {
  lines: string[];
  pairs: Pair[];
  sections: Section[];
}

/** Where each key and header of a valid TOML text stands. */
export function outline(text: string): Outline {
  const lines = text.split('\n');
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  const offset = ({ line, column }: Position): number => (starts[line - 1] ?? 0) + column;
  const pairs: Pair[] = [];
  const sections: Section[] = [];

  const addPair = (block: Block, table: string[]): void => {
    if (!('equals' in block)) return;
    const { start, end } = block.value.loc;
    pairs.push({
      path: [...table, ...block.key.value],
      depth: table.length,
      firstLine: block.key.loc.start.line - 1,
      lastLine: end.line - 1,
      value: [offset(start), offset(end)],
    });
  };

  for (const block of parseDocument(text).cst) {
    addPair(block, []);
    if (!('items' in block)) continue;
    const header = block.key.loc.start.line - 1;
    const taken = pairs.at(-1)?.lastLine ?? -1;
    let firstLine = header;
    while (firstLine - 1 > taken && /^\s*#(?!:)/.test(lines[firstLine - 1] ?? '')) firstLine--;
    const path = block.key.item.value;
    for (const item of block.items) addPair(item, path);
    sections.push({ path, firstLine, lastLine: Math.max(header, pairs.at(-1)?.lastLine ?? 0) });
  }
  return { lines, pairs, sections };
}

export function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.length <= path.length && prefix.every((name, index) => name === path[index]);
}
