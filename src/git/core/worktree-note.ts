import { boolean, object, optional, record, string } from 'zod/mini';
import { refuse, StoredFormat } from '../../base/stored.ts';
import { readSmallFile } from './small-file.ts';

/** What sandmux remembers of a worktree. It lies beside the worktree, where no sandbox reaches. */
interface WorktreeNote {
  /** False until all its files are there. */
  finished: boolean;
  /** The checkout that it was made from, which a separate git folder does not know. */
  origin?: string;
  /** The untracked files that were copied into it, by raw name, each with its size and time just after the copy. */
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

/** Whether the launch that was making the worktree is still at it, or was killed. */
export function isUnfinished(worktreePath: string): boolean {
  return readWorktreeNote(worktreePath)?.finished === false;
}

/** It is asked of any checkout, so the file beside it may be anything. */
export function notedOrigin(checkout: string): string | undefined {
  const note = format.parse(readSmallFile(noteFile(checkout)) ?? '');
  return typeof note === 'string' ? undefined : note.origin;
}
