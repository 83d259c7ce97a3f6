import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { dataDir, realPath } from '../base/paths.ts';
import { findProject, type Repository } from './project.ts';

/** The same for the same branch, so that `plan` shows it and a second `run -w` finds the first one's files. */
export function worktreePath(env: Env, root: string, branch: string): string {
  return join(realPath(dataDir(env)), 'worktrees', folderName(basename(root), root), folderName(branch, branch));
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

function folderName(label: string, identity: string): string {
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, 6);
  return `${label
    .replace(/[^\w-]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 40)}-${hash}`;
}
