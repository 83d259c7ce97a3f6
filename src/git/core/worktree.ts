/** A worktree that sandmux made for one session. */
export interface Worktree {
  path: string;
  branch: string;
  /** The branch that its work is merged into. */
  base: string;
  /** The checkout that it was started from, where `copy_files` are found. */
  origin: string;
  /** The session's folder, relative to the top of either checkout. */
  subfolder: string;
  /** Whether the branch was made for it, and so may go with it. */
  ownsBranch: boolean;
}

/** Where a sandbox notes that the worktree's `setup` has succeeded. */
export function setupFolder(worktreePath: string): string {
  return `${worktreePath}.setup`;
}

/** Where a copy into or out of the worktree lies until it is whole. */
export function stagingFolder(worktreePath: string): string {
  return `${worktreePath}.copy`;
}

/** Where a merge's result is checked out, for as long as its `check` runs. */
export function checkFolder(worktreePath: string): string {
  return `${worktreePath}.check`;
}
