import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { copyFiles } from './copy-files.ts';
import { filteredAmong, openRepository, type OpenRepository } from './open-repository.ts';
import { findProject } from './project.ts';
import { fillSubmodules } from './submodules.ts';
import { worktreeRepository } from './worktree-place.ts';
import type { Worktree } from './worktree.ts';
import { addWorktree, filterWarnings, removeWorktree } from './worktrees.ts';

export function openOrigin({ origin }: Worktree, env: Env): Promise<OpenRepository> {
  const found = findProject(origin).repository;
  if (found) return openRepository(found, env);
  throw new SandmuxError(`${origin} is no longer a git checkout`, 'Put it back, or remove the session.');
}

/**
 * Makes a worktree with its files, its submodules and the files to copy, or leaves none. Returns warnings. `start` is
 * what follows the path in `git worktree add`.
 */
export async function makeWorktree(
  worktree: Worktree,
  origin: OpenRepository,
  { start, copy }: { start: string[]; copy: string[] },
  env: Env,
): Promise<string[]> {
  const { path } = worktree;
  await addWorktree(origin, path, start);
  try {
    // Opened anew, because a worktree's own configuration may name further filters.
    const made = await openRepository(worktreeRepository(path, origin.commonDir), env);
    await made.git.text(['read-tree', '--reset', '-u', 'HEAD']);
    return [
      ...filterWarnings(await filteredAmong(made, await made.git.fields(['ls-files', '-z'])), path),
      ...(await fillSubmodules(worktree, made.git, env)),
      ...(await copyFiles(origin, path, copy)),
    ];
  } catch (error) {
    await removeWorktree(origin.commonDir, path);
    throw error;
  }
}
