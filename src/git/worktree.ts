/** A worktree that sandmux made for one session. */
export interface Worktree {
  path: string;
  branch: string;
  /** The branch that its work is merged into. */
  base: string;
}
