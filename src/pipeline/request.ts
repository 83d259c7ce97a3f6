import type { MountSetting, RuntimeName } from '../config/settings.ts';

/** What the user asked for, on the command line or in the form. Absent means "as the settings say". */
export interface LaunchRequest {
  /** Empty for the default agent. */
  command: string[];
  /** Absolute. */
  dir: string;
  name?: string;
  profile?: string;
  runtime?: RuntimeName | 'auto';
  /** `false` for none. */
  instruction?: string | false;
  yolo?: boolean;
  prompt?: string;
  /** A branch. */
  worktree?: string;
  credentials?: string;
  /** `NAME` or `NAME=value`. */
  env?: string[];
  /** Each source is absolute, or starts with `~`. */
  mount?: MountSetting[];
  publish?: number[];
  shell?: boolean;
  /** The site that it runs on. Absent means this machine. */
  on?: string;
  /** The id of the session whose work it reviews. */
  reviewOf?: string;
  /** By the agent's own name for it. */
  model?: string;
  /** How often a failed `check` is sent back to the agent. */
  untilCheck?: number;
  /** The id of a conversation that was begun outside sandmux. Only the first start heeds it. */
  adopt?: string;
}
