import { isDeepStrictEqual } from 'node:util';
import { isTree, type Tree } from './home.ts';

/** One value that is set, or with `undefined` removed. */
export interface Change {
  path: string[];
  value: unknown;
}

/** The differences, value by value. Applying them to a third tree leaves alone what only that one changed. */
export function changesBetween(before: Tree, after: Tree, at: string[] = []): Change[] {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter((key) => key !== '__proto__');
  return keys.flatMap((key) => {
    const [old, value, path] = [own(before, key), own(after, key), [...at, key]];
    if (isTree(value) && (isTree(old) || Object.keys(value).length > 0)) {
      return changesBetween(isTree(old) ? old : {}, value, path);
    }
    return isDeepStrictEqual(old, value) ? [] : [{ path, value }];
  });
}

export function withChanges(tree: Tree, changes: Change[]): Tree {
  return changes.reduce(withChange, tree);
}

export function merged(tree: Tree, overlay: Tree): Tree {
  return withChanges(tree, changesBetween({}, overlay));
}

/** Like `merged`, but a list of denials, or of hooks that can deny, is added to, so that neither side's is lost. */
export function mergedKeepingDenials(tree: Tree, overlay: Tree): Tree {
  const changes = changesBetween({}, overlay).map((change) => {
    const old = change.path.reduce<unknown>((value, name) => (isTree(value) ? own(value, name) : undefined), tree);
    const isKept = isDenial(change) || /^hooks\.(PreToolUse|BeforeTool)$/.test(change.path.join('.'));
    if (!isKept || !Array.isArray(old)) return change;
    return {
      ...change,
      value: [...new Map([old, change.value].flat().map((item) => [JSON.stringify(item), item])).values()],
    };
  });
  return withChanges(tree, changes);
}

/** A list whose entries can only take something away. */
export function isDenial({ path, value }: Change): boolean {
  return Array.isArray(value) && /^(ask$|(soft_|hard_)?den[yi]|disabled|exclude|blocked)/.test(path.at(-1) ?? '');
}

/** The part of a tree that the dotted keys name. */
export function pickKeys(tree: Tree, keys: string[]): Tree {
  const changes = changesBetween({}, tree).filter((change) => isUnder(change, keys));
  return withChanges({}, changes);
}

export function isUnder({ path }: Change, keys: string[]): boolean {
  return keys.some((key) => key.split('.').every((name, index) => matches(name, path[index])));
}

/** The paths of all that the dotted keys do not name, each as short as it can be. */
export function otherPaths(tree: Tree, keys: string[], at: string[] = []): Change[] {
  return Object.entries(tree).flatMap(([name, value]) => {
    const path = [...at, name];
    if (isUnder({ path, value }, keys)) return [];
    const isOnTheWay = keys.some((key) => path.every((step, index) => matches(key.split('.')[index], step)));
    return isOnTheWay && isTree(value) ? otherPaths(value, keys, path) : [{ path, value }];
  });
}

/** The value at a dotted key. */
export function valueAt(tree: unknown, key: string): unknown {
  return key.split('.').reduce((value, name) => (isTree(value) ? own(value, name) : undefined), tree);
}

export function treeAt(tree: unknown, key: string): Tree {
  const value = valueAt(tree, key);
  return isTree(value) ? value : {};
}

export function textAt(tree: unknown, key: string): string | undefined {
  const value = valueAt(tree, key);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** One text counts as a list of one. */
export function textsAt(tree: unknown, key: string): string[] {
  return [valueAt(tree, key)].flat().filter((item) => typeof item === 'string');
}

/** The tree with each text in it, at any depth, replaced. */
export function mapTexts<T>(value: T, change: (text: string, path: string[]) => string, at: string[] = []): T {
  if (typeof value === 'string') return change(value, at) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change, at)) as T;
  if (!isTree(value)) return value;
  const entries = Object.entries(value).map(([name, item]) => [name, mapTexts(item, change, [...at, name])]);
  return Object.fromEntries(entries) as T;
}

/** A part of a dotted key may end in `*`. */
function matches(part: string | undefined, name: string | undefined): boolean {
  if (part === undefined || name === undefined) return false;
  return part.endsWith('*') ? name.startsWith(part.slice(0, -1)) : part === name;
}

function withChange(tree: Tree, { path: [key = '', ...rest], value }: Change): Tree {
  const old = own(tree, key);
  if (rest.length === 0 && value === undefined) {
    return Object.fromEntries(Object.entries(tree).filter(([name]) => name !== key));
  }
  if (rest.length === 0) return { ...tree, [key]: isTree(value) && isTree(old) ? old : value };
  if (value === undefined && !isTree(old)) return tree;
  return { ...tree, [key]: withChange(isTree(old) ? old : {}, { path: rest, value }) };
}

function own(tree: Tree, key: string): unknown {
  return Object.hasOwn(tree, key) ? tree[key] : undefined;
}
