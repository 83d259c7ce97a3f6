import { readdirSync, type Dirent } from 'node:fs';
import { join, resolve } from 'node:path';
import { contains } from '../../base/paths.ts';
import { readConfigFile, valuesOf } from './config-file.ts';
import { entryAt, readSmallFile } from './small-file.ts';

/** A git folder, and those of the submodules that it holds, however deep. */
export function gitFoldersIn(gitDir: string): string[] {
  return [gitDir, ...gitFoldersBelow(join(gitDir, 'modules'))];
}

/** A submodule's name may have slashes, so its git folder can lie several levels down. */
function gitFoldersBelow(dir: string): string[] {
  return subfolders(dir).flatMap((sub) => (entryAt(join(sub, 'HEAD')) ? gitFoldersIn(sub) : gitFoldersBelow(sub)));
}

/** The folders that `.gitmodules` names in a checkout, and in those folders in turn. */
export function submodulesOf(checkout: string): string[] {
  const paths = valuesOf(readConfigFile(join(checkout, '.gitmodules')), 'submodule', 'path');
  return [...new Set(paths.map((path) => resolve(checkout, path)))]
    .filter((dir) => dir !== checkout && contains(checkout, dir) && entryAt(dir)?.isDirectory())
    .flatMap((dir) => [dir, ...submodulesOf(dir)]);
}

export function subfolders(dir: string): string[] {
  return entriesOf(dir)
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(dir, entry.name));
}

/** Empty for what is not a real, readable folder. */
export function entriesOf(dir: string): Dirent[] {
  try {
    return entryAt(dir)?.isDirectory() ? readdirSync(dir, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

/**
 * Visits a folder and those below it, the shallowest first, until `limit` have been read. `visit` gets a folder's
 * entries, and returns those to go into. Links are not followed. Returns whether it visited all.
 */
export function searchFolders(
  top: string,
  limit: number,
  visit: (dir: string, entries: Dirent[]) => Dirent[],
): boolean {
  const queue = [top];
  for (const [index, dir] of queue.entries()) {
    if (index >= limit) return false;
    for (const entry of visit(dir, entriesOf(dir))) if (entry.isDirectory()) queue.push(join(dir, entry.name));
  }
  return true;
}

export function isGitFolder(dir: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => entryAt(join(dir, name)));
}

export function usesLfs(checkout: string, commonDir: string): boolean {
  return (
    gitFoldersIn(commonDir).some((folder) => entryAt(join(folder, 'lfs'))) ||
    /\bfilter=lfs\b/.test(readSmallFile(join(checkout, '.gitattributes')) ?? '')
  );
}
