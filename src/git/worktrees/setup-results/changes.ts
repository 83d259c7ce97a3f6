import { pathOf } from '../../core/run.ts';
import { entryAt } from '../../core/small-file.ts';
import { walk } from '../walk.ts';

/** What a worktree holds, by raw name. */
export type Listing = Map<string, string>;

/** Raw names. A new folder stands for all that is in it. */
export interface Changes {
  added: string[];
  /** Files that were written, replaced or removed. */
  changed: string[];
}

const FOLDER = 'folder';

// git is not asked, since it sees neither into a worktree's submodules nor which untracked files have changed.

export async function listWorktree(top: string): Promise<Listing> {
  const listing: Listing = new Map();
  await walk(top, (name) => void listing.set(name, stampOf(top, name)));
  return listing;
}

export async function changesSince(top: string, before: Listing): Promise<Changes> {
  const added: string[] = [];
  const changed = new Set(before.keys());
  await walk(top, (name) => {
    if (!before.has(name)) added.push(name);
    return before.get(name) === stampOf(top, name) && changed.delete(name);
  });
  return { added, changed: [...changed] };
}

function stampOf(top: string, name: string): string {
  const stat = entryAt(pathOf(top, name));
  return stat?.isDirectory() ? FOLDER : `${stat?.ino}:${stat?.mode}:${stat?.size}:${stat?.mtimeMs}`;
}
