import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { contains, realPath } from '../../base/paths.ts';
import { readConfigFile, valuesOf } from './config-file.ts';
import { entryAt, readSmallFile } from './small-file.ts';
import { notedOrigin } from './worktree-note.ts';

export interface Repository {
  /** The top of the checkout around the directory. */
  checkout: string;
  gitDir: string;
  commonDir: string;
}

export interface Project {
  /** Names the project, and is the same for all its worktrees: the main checkout, a bare repository or a plain folder. */
  root: string;
  /** Absent outside a git repository. */
  repository?: Repository;
  /** A `.git` that was passed over, because it leads to a repository that does not lead back to it. */
  disowned?: string;
}

const STICKY = 0o1000;
const INIT_TAKES_AT_MOST_MS = 5000;

/**
 * Finds the project around a real path by reading files: starting git would cost time and obey the folder's settings.
 * The search ends below the home and below shared folders, since a project's whole checkout is shown to its sandboxes.
 */
export function findProject(dir: string, home = homedir()): Project {
  const realHome = realPath(home);
  let passedOver: Pick<Project, 'disowned'> = {};
  for (let checkout = dir; !contains(checkout, realHome) && !isShared(checkout); checkout = dirname(checkout)) {
    const gitDir = gitDirOf(checkout);
    if (!gitDir) continue;
    const repository = { checkout, gitDir, commonDir: pathIn(join(gitDir, 'commondir')) ?? gitDir };
    if (leadsBack(repository) && holdsItsOwnData(repository)) {
      return { root: rootOf(repository), repository, ...passedOver };
    }
    passedOver = { disowned: join(checkout, '.git'), ...passedOver };
  }
  return { root: dir, ...passedOver };
}

/** The checkout that a git folder names as its own, as a submodule's does. */
export function declaredCheckout(gitDir: string): string | undefined {
  const entries = ['config', 'config.worktree'].flatMap((name) => readConfigFile(join(gitDir, name)));
  const path = valuesOf(entries, 'core', 'worktree').at(-1);
  return path && realPath(resolve(gitDir, path));
}

function isShared(dir: string): boolean {
  return Boolean((entryAt(dir)?.mode ?? 0) & STICKY);
}

function gitDirOf(checkout: string): string | undefined {
  const entry = join(checkout, '.git');
  const stat = entryAt(entry);
  if (!stat) return undefined;
  const target = stat.isFile() ? /^gitdir: (.+)/.exec(readSmallFile(entry) ?? '')?.[1] : entry;
  const gitDir = target && realPath(resolve(checkout, target));
  return gitDir && entryAt(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

/** The path that a file holds, which may be relative to the file's folder. */
function pathIn(file: string): string | undefined {
  const path = readSmallFile(file)?.trim();
  return path && realPath(resolve(dirname(file), path));
}

/** A sandbox can write a `.git` that names any repository, but cannot make that repository name it in return. */
function leadsBack({ checkout, gitDir, commonDir }: Repository): boolean {
  if (gitDir === commonDir) {
    const declared = contains(checkout, gitDir) ? checkout : declaredCheckout(gitDir);
    return declared ? declared === checkout : wereMadeTogether(checkout, gitDir);
  }
  return (
    dirname(gitDir) === join(commonDir, 'worktrees') &&
    !contains(checkout, commonDir) &&
    pathIn(join(gitDir, 'gitdir')) === join(checkout, '.git')
  );
}

/**
 * `--separate-git-dir` leaves no path back to the checkout. But git writes the `.git` file just before it fills the git
 * folder, and a sandbox cannot set those times: a file that it plants is younger than the repository that it names.
 */
function wereMadeTogether(checkout: string, gitDir: string): boolean {
  const [pointer, objects] = [entryAt(join(checkout, '.git')), entryAt(join(gitDir, 'objects'))];
  const gap = (objects?.birthtimeMs ?? 0) - (pointer?.ctimeMs ?? Infinity);
  return Boolean(pointer?.isFile()) && basename(gitDir) !== '.git' && gap >= 0 && gap < INIT_TAKES_AT_MOST_MS;
}

function holdsItsOwnData({ commonDir }: Repository): boolean {
  return !['objects', 'refs', 'packed-refs'].some((name) => entryAt(join(commonDir, name))?.isSymbolicLink());
}

function rootOf({ checkout, gitDir, commonDir }: Repository): string {
  if (gitDir === commonDir) return checkout;
  const isMain = (dir: string | undefined): boolean => dir !== undefined && gitDirOf(dir) === commonDir;
  const main =
    [dirname(commonDir), declaredCheckout(commonDir)].find(isMain) ??
    [notedOrigin(checkout)].find((dir) => dir && isMain(dir) && wereMadeTogether(dir, commonDir));
  return main ?? (basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
}
