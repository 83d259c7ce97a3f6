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
}
