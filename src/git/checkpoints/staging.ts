import { accessSync, constants, copyFileSync, type Stats, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { entriesOf } from '../core/git-folders.ts';
import { readHead } from '../core/head.ts';
import { type Git, joinFields, pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { copiesAmong } from './copied-files.ts';
import { type Store, withScratch } from './store.ts';

/** How the workspace differs from an index. Names are raw. */
interface Pending {
  changed: string[];
  removed: string[];
  /** What git cannot take: repositories of their own, and files that are unreadable or too large. */
  leftOut: string[];
}

export interface Staged extends Pending {
  tree: string;
  /** Files that were copied into the worktree, and that nothing ignores. The tree does not have them. */
  copies: string[];
}

const MAX_FILE_BYTES = 512 * 1024 * 1024;

/** Not `git add` or `git status`: those start git inside a submodule, under that repository's own configuration. */
export async function findPending(git: Git, { scope, repository }: Store): Promise<Pending> {
  const [statuses, untracked] = await Promise.all([
    git.fields(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty', '--', scope]),
    git.fields(['ls-files', '-z', '--others', '--exclude-standard', '--', scope]),
  ]);
  const tracked = statuses.filter((_, index) => index % 2 === 1);
  const deleted = new Set(tracked.filter((_, index) => statuses[index * 2] === 'D'));
  const pending: Pending = { changed: [], removed: [...deleted], leftOut: [] };
  const candidates = [...new Set([...tracked, ...untracked])].filter((path) => !deleted.has(path));
  await inspectEach(repository.checkout, candidates, (path, stat) => {
    pending[sortOf(pathOf(repository.checkout, path), stat, path.endsWith('/'))].push(path);
  });
  return pending;
}

export async function applyPending(git: Git, { changed, removed }: Pending): Promise<string> {
  if (removed.length > 0) await git.text(['update-index', '--force-remove', '-z', '--stdin'], joinFields(removed));
  if (changed.length > 0) {
    await git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinFields(changed));
  }
  return git.text(['write-tree', '--missing-ok']);
}

/** The tree that committing everything would make. It works on a copy of the user's index. */
export function stageAll(store: Store, view: 'normal' | 'writer' = 'normal'): Promise<Staged> {
  return withScratch(store, async (scratch) => {
    const index = join(scratch, 'index');
    const git = await draftIndex(store, view, index);
    return retryWhileFilesMove(async () => {
      const found = await findPending(git, store);
      const copies = new Set(await copiesAmong(store, git, found.changed));
      const changed = found.changed.filter((name) => !copies.has(name));
      const pending = { ...found, changed, removed: [...found.removed, ...copies] };
      return { ...pending, copies: [...copies], tree: await applyPending(git, pending) };
    });
  });
}

/** Copies the user's index to a file, without what they have staged outside the workspace. Returns git for it. */
export async function draftIndex(store: Store, view: 'normal' | 'writer', file: string): Promise<Git> {
  copyIndex(store, file, join(store.dir, 'normal'));
  const git = store[view].with({ env: { GIT_INDEX_FILE: file } });
  if (store.worktree || store.scope === '.') return git;
  const { commit, merging } = await readHead(store.repository);
  const outside = ['--', `:(exclude,literal)${store.scope}`];
  const staged = ['diff-index', '--cached', '-z', '--raw', commit ?? (await git.text(['mktree'], '')), ...outside];
  const fields = merging ? [] : await git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } }).fields(staged);
  const lines = fields.flatMap((field, index) => {
    const [mode, , id] = field.slice(1).split(' ');
    return index % 2 === 0 ? `${mode} ${id}\t${fields[index + 1]}` : [];
  });
  if (lines.length > 0) await git.text(['update-index', '-z', '--index-info'], joinFields(lines));
  return git;
}

/** A split index keeps its bulk in a second file, which git looks for in the git folder that it is run with. */
export function copyIndex({ repository }: Store, target: string, gitDir: string): void {
  const source = join(repository.gitDir, 'index');
  const stat = entryAt(source);
  if (!stat?.isFile()) return;
  copyFileSync(source, target);
  // git trusts an entry only if the file is older than the index.
  utimesSync(target, stat.atime, stat.mtime);
  for (const entry of entriesOf(repository.gitDir)) {
    const isMissing = entry.isFile() && entry.name.startsWith('sharedindex.') && !entryAt(join(gitDir, entry.name));
    if (isMissing) copyFileSync(join(repository.gitDir, entry.name), join(gitDir, entry.name));
  }
}

/** git fails on a file that shrinks or goes while it reads, and the agent may still be writing. */
export function retryWhileFilesMove<T>(work: () => Promise<T>): Promise<T> {
  return work().catch(work).catch(work);
}

/** Gives way every few hundred files, since a supervisor relays keys on the same thread. */
export async function inspectEach(
  checkout: string,
  paths: Iterable<string>,
  visit: (path: string, stat: Stats | undefined) => void,
): Promise<void> {
  let count = 0;
  for (const path of paths) {
    visit(path, entryAt(pathOf(checkout, path)));
    if (++count % 200 === 0) await nextTick();
  }
}

function sortOf(file: Buffer, stat: Stats | undefined, isNewRepository: boolean): keyof Pending {
  if (isNewRepository) return 'leftOut';
  if (stat?.isSymbolicLink() || stat?.isDirectory()) return 'changed';
  if (!stat?.isFile()) return 'removed';
  return stat.size <= MAX_FILE_BYTES && isReadable(file) ? 'changed' : 'leftOut';
}

function isReadable(file: Buffer): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
