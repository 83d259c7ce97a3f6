import { chmodSync, mkdirSync, rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { entriesOf, subfolders } from '../core/git-folders.ts';
import type { OpenRepository } from '../core/run.ts';
import { entryAt, readSmallFile } from '../core/small-file.ts';
import { noteFile, writeWorktreeNote } from '../core/worktree-note.ts';
import { setupFolder, stagingFolder, type Worktree } from '../core/worktree.ts';

/** Adds a worktree with no files yet, in place of what git remembers of an earlier one at that path. */
export async function addWorktree(from: OpenRepository, path: string, start: string[]): Promise<void> {
  if (entriesOf(path).length > 0) {
    throw new SandmuxError(
      `${path} holds files, but is no longer a worktree of ${from.checkout}`,
      'Run `git worktree repair` with that path in the project, or move the folder away.',
    );
  }
  await removeWorktree(from.commonDir, path);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWorktreeNote(path, { finished: false, origin: from.checkout, copied: {} });
  await from.git.text(['worktree', 'add', '-q', '--no-checkout', path, ...start]).catch(async (error: unknown) => {
    await removeWorktree(from.commonDir, path);
    throw error;
  });
}

/** Makes the folders that a sandbox in the worktree mounts. A branch may have a link where the subfolder should be. */
export function makeWorkspace({ path, subfolder }: Worktree): void {
  const dir = join(path, subfolder);
  if (realPath(dir) !== dir || entryAt(dir)?.isDirectory() === false) {
    throw new SandmuxError(
      `${dir} is a link or a file, so it cannot be a workspace`,
      'Start from the top of the checkout.',
    );
  }
  for (const folder of [dir, setupFolder(path)]) mkdirSync(folder, { recursive: true });
}

/** Not `git worktree remove`, which looks into submodules, nor `prune`, which would also drop the user's own. */
export async function removeWorktree(commonDir: string | undefined, path: string): Promise<void> {
  for (const part of [path, setupFolder(path), stagingFolder(path), noteFile(path)]) await removeTree(part);
  const gitDirs = commonDir ? subfolders(join(commonDir, 'worktrees')) : [];
  const isOurs = (gitDir: string): boolean => readSmallFile(join(gitDir, 'gitdir'))?.trim() === join(path, '.git');
  for (const gitDir of gitDirs.filter(isOurs)) await removeTree(gitDir);
  if (entryAt(dirname(path)) && entriesOf(dirname(path)).length === 0) rmdirSync(dirname(path));
}

/** Some tools, Go among them, leave folders that even their owner may not write. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  await remove().catch(() => {
    openUp(path);
    return remove();
  });
}

function openUp(dir: string): void {
  if (entryAt(dir)?.isDirectory()) chmodSync(dir, 0o700);
  subfolders(dir).forEach(openUp);
}
