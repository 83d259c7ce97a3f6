import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { realPath } from '../../base/paths.ts';
import { type Range, SUBMODULE } from '../checkpoints/diff.ts';
import { entriesOf } from '../core/git-folders.ts';
import { resolveCommit } from '../core/head.ts';
import { openRepository } from '../core/open-repository.ts';
import { findProject } from '../core/project.ts';
import type { Git } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import type { Worktree } from '../core/worktree.ts';

// A worktree's submodules are plain files with no `.git`, taken from the origin's. That is enough to build with, needs
// no network, and leaves git nothing to run in them.

interface Submodule {
  dir: string;
  commit: string;
  /** The origin's repository of it, acting on `dir`. Absent where that is not there or lacks the commit. */
  source?: Git;
}

/** Writes the files of each submodule of a new worktree, and returns warnings. */
export async function fillSubmodules(worktree: Worktree, git: Git, env: Env): Promise<string[]> {
  const warnings: string[] = [];
  for await (const { dir, commit, source } of submodulesIn(worktree, worktree.path, git, 'HEAD', env)) {
    if (source) await source.text(['read-tree', '--reset', '-u', commit]);
    else warnings.push(`The submodule ${relative(worktree.path, dir)} is empty: ${worktree.origin} lacks its commit.`);
  }
  return warnings;
}

/** Brings the submodules from one tree's commits to another's, but for those that have been edited. Returns warnings. */
export async function updateSubmodules(worktree: Worktree, git: Git, { from, to }: Range, env: Env): Promise<string[]> {
  const earlier = new Map<string, string>();
  for await (const { dir, commit } of submodulesIn(worktree, worktree.path, git, from, env)) earlier.set(dir, commit);
  const warnings: string[] = [];
  for await (const { dir, commit, source } of submodulesIn(worktree, worktree.path, git, to, env)) {
    const old = earlier.get(dir);
    if (old === commit) continue;
    const isUntouched = entriesOf(dir).length === 0 || (old && (await isAsCommitted({ dir, commit: old, source })));
    if (source && isUntouched) await source.text(['read-tree', '--reset', '-u', commit]);
    else {
      const why = source ? 'it has been edited' : `${worktree.origin} lacks its commit`;
      warnings.push(`The submodule ${relative(worktree.path, dir)} was not updated: ${why}.`);
    }
  }
  return warnings;
}

/** The submodules that hold something other than their commit's files. */
export async function alteredSubmodules(worktree: Worktree, git: Git, tree: string, env: Env): Promise<string[]> {
  const altered: string[] = [];
  for await (const submodule of submodulesIn(worktree, worktree.path, git, tree, env)) {
    const isFilled = entriesOf(submodule.dir).length > 0;
    if (isFilled && !(await isAsCommitted(submodule))) altered.push(relative(worktree.path, submodule.dir));
  }
  return altered;
}

async function* submodulesIn(
  worktree: Worktree,
  top: string,
  git: Git,
  tree: string,
  env: Env,
): AsyncGenerator<Submodule> {
  const entries = (await git.text(['ls-tree', '-r', '-z', tree])).split('\0');
  for (const entry of entries.filter((each) => each.startsWith(SUBMODULE))) {
    const [, commit = '', path = ''] = /^\S+ \S+ (\S+)\t(.*)/s.exec(entry) ?? [];
    const dir = join(top, path);
    if (realPath(dir) !== dir || !entryAt(dir)?.isDirectory()) continue;
    const index = `${worktree.path}.index`;
    const source = (await sourceOf(worktree, dir, commit, env))?.with({ env: { GIT_INDEX_FILE: index } });
    try {
      yield { dir, commit, source };
    } finally {
      rmSync(index, { force: true });
    }
    if (source) yield* submodulesIn(worktree, dir, source, commit, env);
  }
}

async function sourceOf({ path, origin }: Worktree, dir: string, commit: string, env: Env): Promise<Git | undefined> {
  const original = join(origin, relative(path, dir));
  const found = realPath(original) === original ? findProject(original).repository : undefined;
  if (found?.checkout !== original) return undefined;
  const repository = await openRepository({ ...found, checkout: dir }, env);
  return (await resolveCommit(repository, commit)) ? repository.git : undefined;
}

async function isAsCommitted({ dir, commit, source }: Submodule): Promise<boolean> {
  if (!source || entryAt(join(dir, '.git'))) return false;
  await source.text(['read-tree', commit]);
  return (await source.text(['ls-files', '--modified', '--others', '--exclude-standard'])) === '';
}
