import type { Folder } from '../base/folder.ts';

/** Text by the name of its block. `undefined` removes the block. */
type Blocks = Record<string, string | undefined>;

/** Changes the marked blocks of a file, and no other byte of it. */
export function writeBlocks(folder: Folder, path: string, blocks: Blocks, comment = ''): void {
  // Latin-1 carries any bytes through unchanged.
  const before = folder.read(path)?.toString('latin1') ?? '';
  let text = before;
  for (const [name, body] of Object.entries(blocks)) {
    text = withBlock(text, name, body && Buffer.from(body).toString('latin1'), comment);
  }
  if (text !== before) folder.write(path, Buffer.from(text, 'latin1'));
}

/** A block runs from a line `<name>` to a line `</name>`. One that exists keeps its place, and a new one goes last. */
export function withBlock(text: string, name: string, body: string | undefined, comment = ''): string {
  const [open, close] = [`${comment}<${name}>`, `${comment}</${name}>`];
  const inner = (body?.replace(/\n$/, '').split('\n') ?? []).filter((line) => ![open, close].includes(line.trimEnd()));
  let block = body ? [open, ...inner, close] : [];
  const lines: string[] = [];
  let start: number | undefined;
  for (const line of text.split('\n')) {
    if (line.trimEnd() === open) start = lines.length;
    if (line.trimEnd() !== close || start === undefined) {
      lines.push(line);
      continue;
    }
    lines.length = block.length === 0 && lines[start - 1] === '' ? start - 1 : start;
    if (block.length > 0) lines.push(block.join('\n'));
    [block, start] = [[], undefined];
  }
  const kept = lines.join('\n');
  if (block.length === 0) return kept;
  const gap = kept === '' ? '' : kept.endsWith('\n') ? '\n' : '\n\n';
  return `${kept}${gap}${block.join('\n')}\n`;
}
