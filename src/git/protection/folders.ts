import { join } from 'node:path';
import { contains } from '../../base/paths.ts';
import { gitFoldersIn, isGitFolder, searchFolders, subfolders, submodulesOf } from '../core/git-folders.ts';
import { declaredCheckout, findProject } from '../core/project.ts';
import { entryAt } from '../core/small-file.ts';
import type { Workspace } from './paths.ts';

/** Build tools clone into these and delete them again, which a mount would prevent. */
const MANAGED_BY_TOOLS = /^(\..*|node_modules|venv|_?build|target|dist|deps|tmp)$/;

/** How many folders are read. A repository in another is rare, and every launch pays for that search. */
const SEARCHED = { outsideRepositories: 2000, nested: 300 };

/** Finds the folders to protect: the workspace, those that are mounted writable, and the repositories in them. */
export function findProtectedFolders(plan: Workspace): { protectedFolders: string[]; unsearched: string[] } {
  const writable = plan.mounts.filter(({ source, writable }) => writable && entryAt(source)?.isDirectory());
  const tops = [...new Set([plan.dir, ...writable.map(({ source }) => source)])];
  const searches = tops.map((top) => ({ top, ...repositoriesIn(top) }));
  return {
    protectedFolders: [...new Set(searches.flatMap(({ top, found }) => [top, ...found]))],
    unsearched: searches
      .filter(({ top, isWhole }) => !isWhole && writable.some(({ source }) => source === top))
      .map(
        ({ top }) =>
          `${top} has too many folders to search, so a repository deep in it may be unprotected. Name any such repository in \`mounts\`.`,
      ),
  };
}

/** Submodules and the repositories directly in the folder are always found, and deeper ones as far as the limits allow. */
function repositoriesIn(top: string): { found: string[]; isWhole: boolean } {
  const found = new Set(subfolders(top).filter((folder) => entryAt(join(folder, '.git'))));
  const search = (limit: number, entersCheckouts: boolean): boolean =>
    searchFolders(top, limit, (dir, entries) => {
      const has = (name: string): boolean => entries.some((entry) => entry.name === name);
      const isBare = has('HEAD') && isGitFolder(dir);
      if (has('.git') || isBare) found.add(dir);
      const isLast = isBare || has('CACHEDIR.TAG') || (has('.git') && !entersCheckouts);
      return isLast ? [] : entries.filter(({ name }) => !MANAGED_BY_TOOLS.test(name));
    });
  const isWhole =
    search(SEARCHED.nested, true) ||
    Boolean(findProject(top).repository) ||
    search(SEARCHED.outsideRepositories, false);
  const submodules = [...new Set([top, ...found])].flatMap((folder) => {
    const { checkout, gitDir } = findProject(folder).repository ?? {};
    return checkout && gitDir
      ? [...submodulesOf(checkout), ...gitFoldersIn(gitDir).flatMap((dir) => declaredCheckout(dir) ?? [])]
      : [];
  });
  const checkedOut = submodules.filter((folder) => contains(top, folder) && entryAt(join(folder, '.git')));
  return { found: [...found, ...checkedOut], isWhole };
}
