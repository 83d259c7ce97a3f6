import { isDeepStrictEqual } from 'node:util';
import { isTree, type Tree } from '../agents/home.ts';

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

/** The part of a tree that the dotted keys name. */
export function pickKeys(tree: Tree, keys: string[]): Tree {
  const changes = changesBetween({}, tree).filter((change) => isUnder(change, keys));
  return withChanges({}, changes);
}

export function isUnder({ path }: Change, keys: string[]): boolean {
  return keys.some((key) => key.split('.').every((name, index) => path[index] === name));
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
