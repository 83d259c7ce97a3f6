import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { unfilteredWarnings } from '../core/filters.ts';
import { hookFoldersInCheckout } from '../core/hooks.ts';
import { openRepository } from '../core/open-repository.ts';
import { findProject } from '../core/project.ts';
import type { OpenRepository } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { readWorktreeNote, writeWorktreeNote } from '../core/worktree-note.ts';
import type { Worktree } from '../core/worktree.ts';
import { copyFiles, findFilesToCopy, noteCopies } from './copy-files.ts';
import { rememberFolderOf, worktreeRepository } from './place.ts';
import { fillSubmodules } from './submodules.ts';
import { addWorktree, removeWorktree } from './worktrees.ts';

interface Contents {
  /** The patterns of `copy_files`. */
  copy: string[];
  onProgress?(text: string): void;
}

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
  { start, ...contents }: Contents & { start: string[] },
  env: Env,
): Promise<string[]> {
  await startWorktree(worktree, origin, start, env);
  return fillWorktree(worktree, origin, contents, env).catch(async (error: unknown) => {
    await removeWorktree(origin.commonDir, worktree.path);
    throw error;
  });
}

/** The quick half of `makeWorktree`, which alone needs the lock of all worktrees. */
export async function startWorktree(
  { path }: Worktree,
  origin: OpenRepository,
  start: string[],
  env: Env,
): Promise<void> {
  rememberFolderOf(path, env);
  await addWorktree(origin, path, start);
}

/** The slow half. It goes on from wherever a launch that was killed had got to. */
export async function fillWorktree(
  worktree: Worktree,
  origin: OpenRepository,
  { copy, onProgress }: Contents,
  env: Env,
): Promise<string[]> {
  const { path } = worktree;
  const checkedOut = checkOut(worktree, origin, env);
  const copied = findFilesToCopy(origin, copy).then(async ({ names, warnings }) => {
    await copyFiles(origin, path, names, { env, meanwhile: checkedOut, onProgress });
    return warnings;
  });
  const warnings = await allWarnings(copied, checkedOut);
  await copyHooks(worktree, origin, env);
  writeWorktreeNote(path, { copied: {}, ...readWorktreeNote(path), finished: true });
  return warnings;
}

async function checkOut(worktree: Worktree, origin: OpenRepository, env: Env): Promise<string[]> {
  // Opened anew, because a worktree's own configuration may name further filters.
  const made = await openRepository(worktreeRepository(worktree.path, origin.commonDir), env);
  if (!entryAt(join(made.gitDir, 'index'))) {
    rmSync(join(made.gitDir, 'index.lock'), { force: true });
    await made.git.text(['read-tree', '--reset', '-u', 'HEAD']);
  }
  return allWarnings(
    made.git.fields(['ls-files', '-z']).then((names) => unfilteredWarnings(made, names)),
    fillSubmodules(worktree, made.git, env),
  );
}

/** Each step comes to its end before a failure has the worktree removed. */
async function allWarnings(...steps: Promise<string[]>[]): Promise<string[]> {
  await Promise.allSettled(steps);
  return (await Promise.all(steps)).flat();
}

/** A hook manager such as husky keeps its hooks in ignored files, without which git in the worktree would run none. */
export async function copyHooks({ path }: Worktree, origin: OpenRepository, env: Env): Promise<void> {
  const folders = hookFoldersInCheckout(origin, env);
  const listed = folders.length > 0 ? await origin.git.fields(['ls-files', '-z', '--others', '--', ...folders]) : [];
  const files = listed.filter((name) => !name.endsWith('/'));
  await copyFiles(origin, path, files, { env });
}

/** A worktree with no note of what was copied into it is taken to have what `copy_files` matches now. */
export async function adoptWorktree({ path }: Worktree, origin: OpenRepository, copy: string[]): Promise<void> {
  if (!readWorktreeNote(path)) noteCopies(path, (await findFilesToCopy(origin, copy, { folders: false })).names);
}
