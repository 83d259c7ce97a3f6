import { SandmuxError } from '../base/errors.ts';
import { readUtf8IfExists, writeAtomic } from '../base/files.ts';
import { readSmallFile } from './small-file.ts';

/** What sandmux remembers of a worktree. It lies beside the worktree, where no sandbox reaches. */
export interface WorktreeNote {
  /** False until all its files are there. */
  finished: boolean;
  /** The checkout that it was made from, which a separate git folder does not know. */
  origin?: string;
  /** The untracked files that were copied into it, by raw name, each with its size and time just after the copy. */
  copied: Record<string, string>;
}

const VERSION = 1;

export function noteFile(worktreePath: string): string {
  return `${worktreePath}.json`;
}

/** A worktree from a release that wrote no notes has none. */
export function readWorktreeNote(worktreePath: string): WorktreeNote | undefined {
  const file = noteFile(worktreePath);
  const text = readUtf8IfExists(file);
  if (text === undefined) return undefined;
  const { version, ...note } = parse(text);
  if (version === VERSION) return note as WorktreeNote;
  throw new SandmuxError(`${file} is damaged, or comes from a newer sandmux`, 'Upgrade sandmux, or remove that file.');
}

export function writeWorktreeNote(worktreePath: string, note: WorktreeNote): void {
  writeAtomic(noteFile(worktreePath), JSON.stringify({ version: VERSION, ...note }));
}

/** Whether the launch that was making the worktree is still at it, or was killed. */
export function isUnfinished(worktreePath: string): boolean {
  return readWorktreeNote(worktreePath)?.finished === false;
}

/** It is asked of any checkout, so the file beside it may be anything. */
export function notedOrigin(checkout: string): string | undefined {
  const { origin } = parse(readSmallFile(noteFile(checkout)) ?? '');
  return typeof origin === 'string' ? origin : undefined;
}

function parse(text: string): { version?: number } & Partial<WorktreeNote> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
