import { boolean, object, optional, record, string } from 'zod/mini';
import { refuse, StoredFormat } from '../../base/stored.ts';
import { readSmallFile } from './small-file.ts';

/** What sandmux remembers of a worktree. It lies beside the worktree, where no sandbox reaches. */
interface WorktreeNote {
  /** False until all its files are there. */
  finished: boolean;
  /** The checkout that it was made from, which a separate git folder does not know. */
  origin?: string;
  /**
   * The untracked files that were copied into it, by raw name, each with its size and time just after the copy. A name
   * that ends in a slash stands for all in that folder, and has the time of the copy.
   */
  copied: Record<string, string>;
}

const format = new StoredFormat<WorktreeNote>(
  () => object({ finished: boolean(), origin: optional(string()), copied: record(string(), string()) }),
  { durable: true },
);

export function noteFile(worktreePath: string): string {
  return `${worktreePath}.json`;
}

/** A worktree from a release that wrote no notes has none. */
export function readWorktreeNote(worktreePath: string): WorktreeNote | undefined {
  return format.read(noteFile(worktreePath), (file) => refuse(file));
}

export function writeWorktreeNote(worktreePath: string, note: WorktreeNote): void {
  format.write(noteFile(worktreePath), note);
}

/** The folder among a note's copies that a raw name lies in. */
export function copiedFolderOf(copied: WorktreeNote['copied'], name: string): string | undefined {
  for (let end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) {
    if (Object.hasOwn(copied, name.slice(0, end + 1))) return name.slice(0, end + 1);
  }
  return undefined;
}

/** Tells by its raw name whether a file was copied into the worktree. `size` is 0 where nothing was. */
export function copiesIn(worktreePath: string | undefined): Pick<Set<string>, 'size' | 'has'> {
  const copied = (worktreePath !== undefined && readWorktreeNote(worktreePath)?.copied) || {};
  const has = (name: string): boolean => Object.hasOwn(copied, name) || copiedFolderOf(copied, name) !== undefined;
  return { size: Object.keys(copied).length, has };
}

/** Whether the launch that was making the worktree is still at it, or was killed. */
export function isUnfinished(worktreePath: string): boolean {
  return readWorktreeNote(worktreePath)?.finished === false;
}

/** It is asked of any checkout, so the file beside it may be anything. */
export function notedOrigin(checkout: string): string | undefined {
  const note = format.parse(readSmallFile(noteFile(checkout)) ?? '');
  return typeof note === 'string' ? undefined : note.origin;
}
