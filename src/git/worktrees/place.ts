import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { contains, dataDir, realPath, userHome } from '../../base/paths.ts';
import { entriesOf, subfolders } from '../core/git-folders.ts';
import { findProject, type Repository } from '../core/project.ts';
import { entryAt } from '../core/small-file.ts';

/** No folder on the way starts with a dot, since web servers, test runners and globs pass over such paths. */
export function defaultWorktreeDir(env: Env): string {
  return realPath(join(userHome(env), 'sandmux-worktrees'));
}

/** The same for the same branch, so that `plan` shows it and a second `run -w` finds the first one's files. */
export function worktreePath(worktreeDir: string, root: string, branch: string): string {
  return join(worktreeDir, folderName(basename(root), root), folderName(branch, branch));
}

/** Whether sandmux made the checkout for this branch, under this `worktree_dir` or an earlier one. */
export function isOwnWorktree(path: string, branch: string, env: Env): boolean {
  const places = [...worktreeFolders(env), realPath(dataDir(env))];
  return basename(path) === folderName(branch, branch) && places.some((place) => contains(place, path));
}

/** The folders outside sandmux's data folder that hold its worktrees. A sandbox sees none but its own. */
export function worktreeFolders(env: Env): string[] {
  const remembered = entriesOf(linksFolder(env)).map(({ name }) => realPath(join(linksFolder(env), name)));
  return [defaultWorktreeDir(env), ...remembered.filter((folder) => entryAt(folder)?.isDirectory())];
}

/** The folders that hold one project's worktrees each. */
export function projectFolders(env: Env): string[] {
  return [...new Set(worktreeFolders(env).flatMap((folder, index) => (index === 0 ? subfolders(folder) : folder)))];
}

/** Keeps a worktree among `worktreeFolders`, whatever `worktree_dir` says later. */
export function rememberFolderOf(path: string, env: Env): void {
  if (worktreeFolders(env).some((folder) => contains(folder, path))) return;
  const link = linkTo(dirname(path), env);
  mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
  rmSync(link, { force: true });
  symlinkSync(dirname(path), link);
}

export function forgetFolderOf(path: string, env: Env): void {
  rmSync(linkTo(dirname(path), env), { force: true });
}

/** A worktree's repository: as it is, or as it will be once the worktree is made. */
export function worktreeRepository(path: string, commonDir: string): Repository & { exists: boolean } {
  const found = findProject(path).repository;
  if (found?.checkout === path && found.commonDir === commonDir) return { ...found, exists: true };
  return { checkout: path, gitDir: join(commonDir, 'worktrees', basename(path)), commonDir, exists: false };
}

/** Held while a worktree is added or removed or a base moves: git fails, rather than waits, when two of those meet. */
export function worktreesLock(env: Env): string {
  return join(dataDir(env), 'worktrees');
}

/** Held while one worktree gets its files, which can take minutes. */
export function worktreeLock(env: Env, path: string): string {
  return join(dataDir(env), folderName('worktree', path));
}

function linkTo(folder: string, env: Env): string {
  return join(linksFolder(env), folderName(basename(folder), folder));
}

function linksFolder(env: Env): string {
  return join(dataDir(env), 'worktree-folders');
}

export function folderName(label: string, identity: string): string {
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, 6);
  return `${label
    .replace(/[^\w-]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 40)}-${hash}`;
}
