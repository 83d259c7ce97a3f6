// A copy is made beside the worktree, where no sandbox reaches, and then renamed into place. So a kill or a full disk
// leaves no half of a file or a folder.
import { mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { stagingFolder } from '../core/worktree.ts';
import { type Copy, copyTree, METHODS } from './copy-tree.ts';
import { entriesIn, isOrdinary, walk } from './walk.ts';
import { removeTree } from './worktrees.ts';

/** The clock that stamps files lags by up to a tick of the kernel. */
const FILE_CLOCK_LAG_MS = 20;

/** Gives the work a path for its copy, and removes what is left there afterwards. */
export async function withStaging<T>(worktreePath: string, work: (staged: string) => Promise<T>): Promise<T> {
  const folder = stagingFolder(worktreePath);
  await removeTree(folder);
  mkdirSync(folder, { mode: 0o700 });
  try {
    // Under a new name, since the `cp` of a launch that was killed may still be writing.
    return await work(join(mkdtempSync(`${folder}/`), 'files'));
  } finally {
    await removeTree(folder);
  }
}

/** Copies from a place that no sandbox can write. tar steps in where `cp` lacks an option, as BusyBox's does. */
export function copyStillFiles(copy: Copy): Promise<void> {
  return copyTree(copy, METHODS.cp).catch(() => copyAgain(copy));
}

/**
 * Copies from a place that a sandbox may be changing. If a folder there changed meanwhile, it may have been a link for
 * a moment, so the copy is made again with tar. Returns the raw names of what is not `isOrdinary` in it.
 */
export async function copyLiveFiles(copy: Copy): Promise<string[]> {
  const began = Date.now() - FILE_CLOCK_LAG_MS;
  const isUnchanged = (folder: string): boolean => {
    const stat = entryAt(pathOf(copy.from, folder));
    return stat !== undefined && stat.isDirectory() && stat.ctimeMs < began;
  };
  const first = await copyTree(copy, METHODS.cp).then(
    () => survey(copy.to),
    () => undefined,
  );
  // The deepest first, so that a link that misleads this check shows in the folder above it.
  if (first?.folders.reverse().every(isUnchanged)) return first.oddities;
  await copyAgain(copy);
  return (await survey(copy.to)).oddities;
}

async function copyAgain(copy: Copy): Promise<void> {
  await removeTree(copy.to);
  await copyTree(copy, METHODS.tar);
}

async function survey(staged: string): Promise<{ folders: string[]; oddities: string[] }> {
  const [folders, oddities]: [string[], string[]] = [[], []];
  await walk(staged, (name, entry) => {
    if (!isOrdinary(entry)) oddities.push(name);
    else if (entry.isDirectory()) folders.push(name);
    return isOrdinary(entry);
  });
  return { folders, oddities };
}

/** Sorts a staged copy into what the worktree lacks, as few names as will do, and what it has something else for. */
export function compareStaged(staged: string, worktreePath: string, folder = ''): { free: string[]; taken: string[] } {
  const parts = entriesIn(staged, folder).map((entry) => {
    const name = folder ? `${folder}/${entry.name}` : entry.name;
    const present = entryAt(pathOf(worktreePath, name));
    if (present?.isDirectory() && entry.isDirectory()) return compareStaged(staged, worktreePath, name);
    return present ? { free: [], taken: [name] } : { free: [name], taken: [] };
  });
  return { free: parts.flatMap(({ free }) => free), taken: parts.flatMap(({ taken }) => taken) };
}

/** Takes names from `compareStaged`, which has seen that no link is on the way to them. */
export function moveIn(staged: string, worktreePath: string, names: string[]): void {
  for (const name of names) renameSync(pathOf(staged, name), pathOf(worktreePath, name));
}

/** Removes an oddity from a staged copy. A repository goes with its checkout, as git leaves it out of a listing. */
export function dropOddity(staged: string, name: string): Promise<void> {
  return rm(pathOf(staged, name.endsWith('/.git') ? dirname(name) : name), { recursive: true, force: true });
}
