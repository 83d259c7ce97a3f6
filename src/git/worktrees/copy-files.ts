import { constants, copyFileSync, lstatSync, mkdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { UsageError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { type OpenRepository, pathOf, readableName } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { readWorktreeNote, writeWorktreeNote } from '../core/worktree-note.ts';

const PROGRESS_EVERY_MS = 1000;
const SMALL_FILE_BYTES = 1024 * 1024;

/** The raw names of the untracked files that `copy_files` matches in a checkout, and a warning for a pattern with none. */
export async function findFilesToCopy(
  from: OpenRepository,
  patterns: string[],
): Promise<{ names: string[]; warnings: string[] }> {
  const git = from.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  const found = await Promise.all(
    patterns.map(async (pattern) => {
      const listed = await git.fields(['ls-files', '-z', '--others', '--', `:(glob)${pattern}`]);
      return listed.filter((name) => !name.endsWith('/'));
    }),
  );
  const warnings = patterns
    .filter((_, index) => found[index]?.length === 0)
    .map((pattern) => `copy_files: no untracked file in ${from.checkout} matches ${pattern}`);
  return { names: [...new Set(found.flat())], warnings };
}

/**
 * Copies those of a checkout's files that a worktree lacks, and notes them as never to be committed. A link is copied
 * as a link, because a sandbox may have pointed it at anything of the user's.
 */
export async function copyFiles(
  from: string,
  to: string,
  names: string[],
  onProgress?: (text: string) => void,
): Promise<void> {
  const isFree = (target: string): boolean => !entryAt(target) && realPath(dirname(target)) === dirname(target);
  const missing = names.filter((name) => isFree(join(to, readableName(name))));
  if (missing.length === 0) return;
  // Noted first, so that no copy goes unnoted if this process is killed.
  noteCopies(to, missing);
  const partial = partialCopy(to);
  let reportedAt = 0;
  for (const [index, name] of missing.map(readableName).entries()) {
    if (Date.now() - reportedAt >= PROGRESS_EVERY_MS) {
      onProgress?.(`copying ${name} (${index + 1} of ${missing.length})`);
      reportedAt = Date.now();
    }
    const [source, target] = [join(from, name), join(to, name)];
    rmSync(partial, { force: true });
    const stat = lstatSync(source);
    if (stat.isSymbolicLink()) symlinkSync(readlinkSync(source), partial);
    else await copyOne(source, partial, stat.size);
    if (!isFree(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    renameSync(partial, target);
  }
  noteCopies(to, missing);
}

/** A small file is copied at once, since the thread pool would cost more than the copy. */
async function copyOne(source: string, target: string, size: number): Promise<void> {
  if (size > SMALL_FILE_BYTES) return copyFile(source, target, constants.COPYFILE_FICLONE);
  copyFileSync(source, target, constants.COPYFILE_FICLONE);
  await setImmediate();
}

/** Where a file lies until all of it is copied. */
export function partialCopy(worktreePath: string): string {
  return `${worktreePath}.copy`;
}

export function noteCopies(worktreePath: string, names: string[]): void {
  const note = readWorktreeNote(worktreePath) ?? { finished: true, copied: {} };
  const stamps = Object.fromEntries(names.map((name) => [name, stampOf(worktreePath, name)]));
  writeWorktreeNote(worktreePath, { ...note, copied: { ...note.copied, ...stamps } });
}

/** Those of a worktree's copied files that have been written to since. */
export function editedAmong(worktreePath: string, copies: string[]): string[] {
  const copied = readWorktreeNote(worktreePath)?.copied ?? {};
  return copies.filter((name) => ![copied[name], ''].includes(stampOf(worktreePath, name)));
}

function stampOf(worktreePath: string, name: string): string {
  const stat = entryAt(pathOf(worktreePath, name));
  return stat ? `${stat.size}:${stat.mtimeMs}` : '';
}

export function checkCopyPatterns(patterns: string[]): void {
  const outside = patterns.find((pattern) => isAbsolute(pattern) || /^(~|\.\.)(\/|$)/.test(normalize(pattern)));
  if (outside === undefined) return;
  throw new UsageError(
    `copy_files has "${outside}", which is outside the checkout`,
    'Give paths from the top of the checkout, such as ".env". Use `mounts` for anything else.',
  );
}
