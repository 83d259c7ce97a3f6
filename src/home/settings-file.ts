import { parse as parseToml, patch, stringify } from '@decimalturn/toml-patch';
import { parse as parseJsonc, type ParseError } from 'jsonc-parser';
import { isTree, type Tree } from '../agents/home.ts';
import { type Change, changesBetween, withChanges } from '../agents/tree.ts';
import type { Folder } from '../base/folder.ts';
import { decodeText } from '../base/text-file.ts';

/** Reads an agent's JSON or TOML. No file is an empty tree, and a damaged one is `undefined`. */
export function parseSettings(path: string, bytes: Buffer | undefined): Tree | undefined {
  try {
    const text = bytes ? decodeText(bytes, path) : '';
    if (text.trim() === '') return {};
    const errors: ParseError[] = [];
    const tree: unknown = isToml(path) ? parseToml(text) : parseJsonc(text, errors, { allowTrailingComma: true });
    return errors.length === 0 && isTree(tree) ? tree : undefined;
  } catch {
    return undefined;
  }
}

export function formatSettings(path: string, tree: Tree): string {
  return isToml(path) ? stringify(tree) : `${JSON.stringify(tree, null, 2)}\n`;
}

/** Changes values in a settings file. A damaged file is kept under another name. */
export function editSettings(folder: Folder, path: string, changes: Change[]): void {
  if (changes.length === 0) return;
  const bytes = folder.read(path);
  const before = parseSettings(path, bytes);
  const after = withChanges(before ?? {}, changes);
  if (before && changesBetween(before, after).length === 0) return;
  if (!before) folder.moveAside(path);
  const patched = before && bytes && isToml(path) ? patchToml(path, bytes, after) : undefined;
  folder.write(path, patched ?? formatSettings(path, after));
}

/** Keeps the comments, where the library manages to. */
function patchToml(path: string, bytes: Buffer, tree: Tree): string | undefined {
  try {
    const text = patch(decodeText(bytes, path), tree);
    const result = parseSettings(path, Buffer.from(text));
    return result && changesBetween(result, tree).length === 0 ? text : undefined;
  } catch {
    return undefined;
  }
}

function isToml(path: string): boolean {
  return path.endsWith('.toml');
}
