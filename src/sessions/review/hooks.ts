import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { contains, realPath } from '../../base/paths.ts';
import { scriptsFolder } from '../../git/config-paths.ts';
import { entriesOf } from '../../git/git-folders.ts';
import { hooksFolder } from '../../git/hooked-commit.ts';
import { dependencyFolders, findHookFiles, hooksIn, type Shown } from '../../git/hooks.ts';
import { settingOf } from '../../git/open-repository.ts';
import { entryAt } from '../../git/small-file.ts';
import type { Store } from '../../git/store.ts';
import type { Mount } from '../../runtimes/runtime.ts';

export interface CommitHooks {
  /** The hooks that must run, by their paths in the sandbox. */
  files: string[];
  /** Folders of the checkout that the worktree was made from, for the places where it has nothing. */
  borrowed: Shown[];
  warnings: string[];
}

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** What hook managers say, before they let the commit through, when their own program is missing. */
const GAVE_UP = /^.*can't find (lefthook|husky|yorkie|node|npm|npx|yarn|pnpm)\b.*$/im;
const NOT_FOUND = /^.*: (command )?not found\b.*$/m;

export function findCommitHooks({ repository, worktree }: Store, env: Env): CommitHooks {
  const folder = hooksFolder(repository, env);
  const inOrigin = (path: string): string => join(worktree?.origin ?? '', relative(repository.checkout, path));
  const isBelowTop = (path: string): boolean => path !== repository.checkout && contains(repository.checkout, path);
  const borrowed = (worktree ? [scriptsFolder(folder), folder, join(folder, '_')] : [])
    .filter(isBelowTop)
    .map((target) => ({ source: inOrigin(target), target }))
    .filter(canBorrow)
    .slice(0, 1);
  const actual = borrowed.some(({ target }) => contains(target, folder)) ? inOrigin(folder) : folder;
  const names = hooksIn(actual).filter((name) => COMMIT_HOOKS.includes(name));
  const switchedOff = names.filter((name) => ((entryAt(realPath(join(actual, name)))?.mode ?? 0o100) & 0o111) === 0);
  const isMissing = settingOf(repository, 'core.hookspath') && !entryAt(realPath(actual));
  return {
    files: names.filter((name) => !switchedOff.includes(name)).map((name) => join(folder, name)),
    borrowed,
    warnings: [
      ...switchedOff.map((name) => `the ${name} hook did not run, because it is not executable`),
      ...(isMissing ? [`no hook ran: core.hooksPath names ${folder}, which does not exist`] : []),
    ],
  };
}

/**
 * Does the work with the mounts that the hooks need: their own files, and the packages that are installed in the
 * checkout that a worktree was made from. `installs` says that the worktree is about to get its own.
 */
export async function withHookMounts<T>(
  { repository, worktree }: Store,
  hooks: CommitHooks,
  { project, installs, env }: { project: string; installs: boolean; env: Env },
  work: (mounts: Mount[]) => Promise<T>,
): Promise<T> {
  const origin = worktree?.origin ?? repository.checkout;
  const installed = worktree && hooks.files.length > 0 ? dependencyFolders(origin) : [];
  const packages = installed.map((source) => ({ source, target: join(repository.checkout, relative(origin, source)) }));
  const borrowed = [...hooks.borrowed, ...(installs ? [] : packages.filter(canBorrow))];
  // Hook managers and virtual environments name their programs by full paths, which lead into that checkout.
  const inPlace = installed.map((source) => ({ source, target: source }));
  const shown = [...findHookFiles(repository, [project, origin], env).shown, ...inPlace, ...borrowed];
  const mountPoints = borrowed.map(({ target }) => target).filter((target) => !entryAt(target));
  for (const dir of mountPoints) mkdirSync(dir, { recursive: true });
  try {
    return await work(shown.map((mount) => ({ ...mount, writable: false })));
  } finally {
    for (const dir of mountPoints) if (entryAt(dir)?.isDirectory() && entriesOf(dir).length === 0) rmdirSync(dir);
  }
}

/** Reads the output of hooks that let a commit through, for signs that they did not do their work. */
export function judgeHookOutput(output: string): { gaveUp?: string; warnings: string[] } {
  const missing = NOT_FOUND.exec(output)?.[0];
  return {
    gaveUp: GAVE_UP.exec(output)?.[0],
    warnings: missing ? [`a hook went on without one of its programs: ${missing.trim()}`] : [],
  };
}

/** A link on either side may be a sandbox's, and could lead anywhere. */
function canBorrow({ source, target }: Shown): boolean {
  const isFree = entryAt(target) ? entryAt(target)?.isDirectory() : entryAt(dirname(target))?.isDirectory();
  return (
    Boolean(isFree) &&
    [source, target].every((path) => realPath(path) === path) &&
    entriesOf(source).length > 0 &&
    entriesOf(target).length === 0
  );
}
