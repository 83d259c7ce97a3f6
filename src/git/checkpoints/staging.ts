import { accessSync, constants, copyFileSync, type Stats, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { entriesOf } from '../core/git-folders.ts';
import { readHead } from '../core/head.ts';
import { type Git, joinFields, pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { LARGE_BYTES } from './content.ts';
import { copiesAmong } from './copied-files.ts';
import { type Store, withScratch } from './store.ts';

/** How the workspace differs from an index. Names are raw. */
export interface Pending {
  changed: string[];
  removed: string[];
  /** What git cannot take: repositories of their own, and files that are unreadable or too large. */
  leftOut: string[];
  /** Of the changed files, in bytes. */
  sizes: Map<string, number>;
}

export interface Staged extends Pending {
  tree: string;
  /** Files that were copied into the worktree, and that nothing ignores. The tree does not have them. */
  copies: string[];
}

/** The mode and id of some of the changed files, by raw name, where those are known without reading them. */
export type KnownEntries = (pending: Pending, index: Git) => Promise<Map<string, string>>;

export const MANY_FILES = 200;
const MAX_FILE_BYTES = 512 * 1024 * 1024;

/** Not `git add` or `git status`: those start git inside a submodule, under that repository's own configuration. */
export async function findPending(
  git: Git,
  { scope, repository }: Pick<Store, 'scope' | 'repository'>,
): Promise<Pending> {
  const [statuses, untracked] = await Promise.all([
    git.fields(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty', '--', scope]),
    git.fields(['ls-files', '-z', '--others', '--exclude-standard', '--', scope]),
  ]);
  const tracked = statuses.filter((_, index) => index % 2 === 1);
  const deleted = new Set(tracked.filter((_, index) => statuses[index * 2] === 'D'));
  const pending: Pending = { changed: [], removed: [...deleted], leftOut: [], sizes: new Map() };
  const candidates = [...new Set([...tracked, ...untracked])].filter((path) => !deleted.has(path));
  await inspectEach(repository.checkout, candidates, (path, stat) => {
    const sort = sortOf(pathOf(repository.checkout, path), stat, path.endsWith('/'));
    pending[sort].push(path);
    if (sort === 'changed') pending.sizes.set(path, stat?.size ?? 0);
  });
  return pending;
}

export async function applyPending(
  git: Git,
  { changed, removed }: Pick<Pending, 'changed' | 'removed'>,
): Promise<string> {
  await removeFiles(git, removed);
  await addFiles(git, changed);
  return git.text(['write-tree', '--missing-ok']);
}

export async function removeFiles(git: Git, names: string[]): Promise<void> {
  if (names.length > 0) await git.text(['update-index', '--force-remove', '-z', '--stdin'], joinFields(names));
}

export async function addFiles(git: Git, names: string[]): Promise<void> {
  if (names.length === 0) return;
  await git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinFields(names));
}

/** Whether there is so much to read that it is worth some calls of git to avoid that. */
export function isBulk({ sizes }: Pending): boolean {
  return sizes.size >= MANY_FILES || [...sizes.values()].reduce((sum, size) => sum + size, 0) >= LARGE_BYTES;
}

/** The raw names of the workspace's files that may differ from their entries in an index. */
export function staleIn(git: Git, { scope }: Store): Promise<string[]> {
  return git.fields(['diff-files', '-z', '--name-only', '--ignore-submodules=dirty', '--', scope]);
}

/** Each entry of an index as `MODE ID`, by raw name. */
export async function entriesIn(git: Git): Promise<Map<string, string>> {
  const entries = new Map<string, string>();
  for (const line of await git.fields(['ls-files', '-z', '--stage'])) {
    const tab = line.indexOf('\t');
    entries.set(line.slice(tab + 1), line.slice(0, tab - 2));
  }
  return entries;
}

/** The tree that committing everything would make. It works on a copy of the user's index. */
export function stageAll(
  store: Store,
  view: 'normal' | 'writer' = 'normal',
  findKnown?: KnownEntries,
): Promise<Staged> {
  return withScratch(store, async (scratch) => {
    const index = join(scratch, 'index');
    const git = await draftIndex(store, view, index);
    return retryWhileFilesMove(async () => {
      const found = await findPending(git, store);
      const copies = new Set(await copiesAmong(store, git, found.changed));
      const changed = found.changed.filter((name) => !copies.has(name));
      const pending = { ...found, changed, removed: [...found.removed, ...copies] };
      const known = (await findKnown?.(pending, git)) ?? new Map<string, string>();
      const lines = [...known].map(([name, entry]) => `${entry}\t${name}`);
      if (lines.length > 0) await git.text(['update-index', '-z', '--index-info'], joinFields(lines));
      const tree = await applyPending(git, { ...pending, changed: changed.filter((name) => !known.has(name)) });
      return { ...pending, copies: [...copies], tree };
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

function sortOf(file: Buffer, stat: Stats | undefined, isNewRepository: boolean): 'changed' | 'removed' | 'leftOut' {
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
