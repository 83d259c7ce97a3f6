// The user's uncommitted changes go to a site as the first commit of the session's branch. They stay the user's: the
// session's work is measured from that commit, and lands without it.
import { basename, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { changedNames } from '../checkpoints/diff.ts';
import { type Base, standInCommit } from '../checkpoints/history.ts';
import { applyPending, copyIndex, findPending, type Pending } from '../checkpoints/staging.ts';
import { type Store, withScratch } from '../checkpoints/store.ts';
import { type OpenRepository, readableName } from '../core/run.ts';
import type { Worktree } from '../core/worktree.ts';
import { findFilesToCopy } from '../worktrees/copy-files.ts';
import { openOrigin } from '../worktrees/make.ts';
import { storeLfsFiles } from './lfs.ts';

const MESSAGE = 'Uncommitted changes from the start of this session\n';
const MAY_HOLD_KEYS = /^\.env(\.(?!example$|sample$|template$).+)?$/;
const MOST_NAMED = 5;

/** What is open in the user's checkout and goes along, with warnings of what does not. */
export async function findChangesToCarry(
  origin: OpenRepository,
  copy: string[],
): Promise<Pick<Pending, 'changed' | 'removed'> & { warnings: string[] }> {
  const [pending, copies] = await Promise.all([
    findPending(origin.git, { scope: '.', repository: origin }),
    findFilesToCopy(origin, copy, { folders: false }),
  ]);
  const copied = new Set(copies.names);
  const suspects = pending.changed.filter((name) => MAY_HOLD_KEYS.test(basename(name)) && !copied.has(name));
  const tracked = new Set(suspects.length > 0 ? await origin.git.fields(['ls-files', '-z']) : []);
  const secret = suspects.filter((name) => !tracked.has(name));
  const warn = (names: string[], why: string): string[] => (names.length > 0 ? [`${listed(names)} ${why}`] : []);
  return {
    changed: pending.changed.filter((name) => !copied.has(name) && !secret.includes(name)),
    removed: pending.removed,
    warnings: [
      ...warn(secret, 'stays on this machine, since it may hold keys. To send it, name it in copy_files.'),
      ...warn(pending.leftOut, 'stays on this machine: it is a repository, unreadable or over 512 MB.'),
    ],
  };
}

/** Commits those changes on top of `head`, and touches neither the user's index nor a branch. */
export async function commitChanges(store: Store, head: string, copy: string[]): Promise<string | undefined> {
  const [changes, committed] = await Promise.all([
    findChangesToCarry(store.repository, copy),
    store.writer.text(['rev-parse', `${head}^{tree}`]),
  ]);
  await storeLfsFiles(store, changes.changed);
  const tree = await withScratch(store, (scratch) => {
    const index = join(scratch, 'index');
    copyIndex(store, index, join(store.dir, 'normal'));
    return applyPending(store.writer.with({ env: { GIT_INDEX_FILE: index } }), changes);
  });
  if (tree === committed) return undefined;
  return standInCommit(store.writer, tree, [head], MESSAGE);
}

/** The raw names of the carried files that the user has still not committed, and of those whose changes are gone. */
export async function followCarried(
  store: Store,
  worktree: Worktree,
  { carried, tip }: Pick<Base, 'carried' | 'tip'>,
  env: Env,
): Promise<{ open: string[]; gone: string[] }> {
  if (!carried) return { open: [], gone: [] };
  const origin = await openOrigin(worktree, env);
  const [names, committed, { changed, removed }, staged] = await Promise.all([
    changedNames(store, { from: `${carried}^`, to: carried }),
    changedNames(store, { from: `${carried}^`, to: tip }),
    findPending(origin.git, { scope: '.', repository: origin }),
    origin.git.fields(['diff-index', '--cached', '-z', '--name-only', 'HEAD', '--']),
  ]);
  const [open, inBase] = [new Set([...changed, ...removed, ...staged]), new Set(committed)];
  return {
    open: names.filter((name) => open.has(name)),
    gone: names.filter((name) => !open.has(name) && !inBase.has(name)),
  };
}

/**
 * Before the session's work is put on a base that lacks the carried changes. It refuses where the work builds on a file
 * that is still uncommitted, and warns of changes that only the carried commit still has.
 */
export async function checkCarried(
  store: Store,
  { name, worktree }: { name: string; worktree: Worktree },
  { base, work }: { base: Base; work: string },
  env: Env,
): Promise<{ open: string[]; warnings: string[] }> {
  const { open, gone } = await followCarried(store, worktree, base, env);
  const from = open.length > 0 ? await store.normal.ask(['merge-base', base.history, work]) : undefined;
  const touched = new Set(from ? await changedNames(store, { from, to: work }) : []);
  const shared = open.filter((file) => touched.has(file));
  if (shared.length > 0) {
    throw new SandmuxError(
      `${name} builds on your changes to ${listed(shared)}, which you have not committed`,
      `Nothing of yours was changed. Commit them on ${worktree.base} in ${worktree.origin}, then try again.`,
    );
  }
  return { open, warnings: gone.length > 0 ? [describeGone(gone, base.carried ?? '')] : [] };
}

export function describeGone(gone: string[], carried: string): string {
  const start = `your uncommitted changes to ${listed(gone)} went along, and are no longer in your checkout.`;
  return `${start} To get one back, run \`git restore -s ${carried.slice(0, 12)} FILE\`.`;
}

export function listed(names: string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).map(readableName).join(', ').replaceAll('\n', '\\n') + more;
}
