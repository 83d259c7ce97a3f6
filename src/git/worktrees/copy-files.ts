import { isAbsolute, normalize } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { joinFields, type OpenRepository, pathOf, splitFields } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { copiedFolderOf, readWorktreeNote, writeWorktreeNote } from '../core/worktree-note.ts';
import { compareStaged, copyLiveFiles, dropOddity, moveIn, withStaging } from './staged-copy.ts';
import { walk } from './walk.ts';

interface Copying {
  env: Env;
  /** Work in the worktree that goes on beside the copy, and ends before the files are moved in. */
  meanwhile?: Promise<unknown>;
  onProgress?(text: string): void;
}

/** A pattern that matches all of a folder if it matches the folder. Of `config/*` git would say so too, wrongly. */
const TAKES_FOLDERS = /^[^*?[]*$|\/\*\*$/;

/**
 * The raw names of what `copy_files` matches of a checkout's untracked files, and a warning for a pattern with none.
 * With `folders`, one that is matched whole is listed in place of its files, and ends in a slash.
 */
export async function findFilesToCopy(
  from: OpenRepository,
  patterns: string[],
  { folders = true } = {},
): Promise<{ names: string[]; warnings: string[] }> {
  const git = from.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  const isRepository = (name: string): boolean => name.endsWith('/') && !!entryAt(pathOf(from.checkout, `${name}.git`));
  const found = await Promise.all(
    patterns.map(async (pattern) => {
      const whole = folders && TAKES_FOLDERS.test(pattern) ? ['--directory', '--no-empty-directory'] : [];
      const listed = await git.fields(['ls-files', '-z', '--others', ...whole, '--', `:(glob)${pattern}`]);
      return listed.filter((name) => !isRepository(name));
    }),
  );
  const warnings = patterns
    .filter((_, index) => found[index]?.length === 0)
    .map((pattern) => `copy_files: no untracked file in ${from.checkout} matches ${pattern}`);
  const names = Object.fromEntries(found.flat().map((name) => [name, '']));
  return { names: Object.keys(names).filter((name) => !copiedFolderOf(names, name.replace(/\/$/, ''))), warnings };
}

/**
 * Copies those of a checkout's files that a worktree lacks, and notes them as never to be committed. A link is copied
 * as a link, because a sandbox may have pointed it at anything of the user's.
 */
export async function copyFiles(
  from: OpenRepository,
  to: string,
  listed: string[],
  { env, meanwhile, onProgress }: Copying,
): Promise<void> {
  const names = listed.filter((name) => name.endsWith('/') || !entryAt(pathOf(to, name)));
  if (names.length === 0) return;
  await withStaging(to, async (staged) => {
    const ignored = await ignoredFolders(from, names);
    const copy = { from: from.checkout, to: staged, names: names.map((name) => name.replace(/\/$/, '')) };
    for (const name of await copyLiveFiles({ ...copy, env, onProgress })) await dropOddity(staged, name);
    await meanwhile;
    const { free } = compareStaged(staged, to);
    // Noted first, so that no copy goes unnoted if this process is killed.
    noteCopies(to, await namesToNote(staged, free, ignored), staged);
    moveIn(staged, to, free);
  });
}

async function ignoredFolders({ git }: OpenRepository, names: string[]): Promise<string[]> {
  const folders = names.filter((name) => name.endsWith('/')).map((name) => `./${name.slice(0, -1)}`);
  if (folders.length === 0) return [];
  const { stdout } = await git
    .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
    .run(['check-ignore', '-z', '--stdin'], { input: joinFields(folders), accept: [0, 1] });
  return splitFields(stdout).map((name) => `${normalize(name)}/`);
}

/** An ignored folder is noted as one name. In any other the agent may add files to commit, so each file is noted. */
async function namesToNote(staged: string, free: string[], ignored: string[]): Promise<string[]> {
  const names: string[] = [];
  const note = (name: string, isFolder: boolean): boolean => {
    const isWhole = isFolder && ignored.some((folder) => `${name}/`.startsWith(folder));
    if (isWhole || !isFolder) names.push(isWhole ? `${name}/` : name);
    return isFolder && !isWhole;
  };
  for (const top of free) {
    const goesIn = note(top, entryAt(pathOf(staged, top))?.isDirectory() === true);
    if (goesIn) await walk(staged, (name, entry) => note(name, entry.isDirectory()), top);
  }
  return names;
}

/** `place` is where the copies are now. */
export function noteCopies(worktreePath: string, names: string[], place = worktreePath): void {
  const note = readWorktreeNote(worktreePath) ?? { finished: true, copied: {} };
  const stamps = names.map((name) => [name, name.endsWith('/') ? String(Date.now() + 1) : stampOf(place, name)]);
  writeWorktreeNote(worktreePath, { ...note, copied: { ...note.copied, ...Object.fromEntries(stamps) } });
}

/** Those of a worktree's copied files that have been written to since. */
export function editedAmong(worktreePath: string, copies: string[]): string[] {
  const copied = readWorktreeNote(worktreePath)?.copied ?? {};
  return copies.filter((name) => {
    const folder = Object.hasOwn(copied, name) ? undefined : copiedFolderOf(copied, name);
    if (folder) return (entryAt(pathOf(worktreePath, name))?.ctimeMs ?? 0) > Number(copied[folder]);
    return ![copied[name], ''].includes(stampOf(worktreePath, name));
  });
}

function stampOf(place: string, name: string): string {
  const stat = entryAt(pathOf(place, name));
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
