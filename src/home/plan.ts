import { join } from 'node:path';
import type { Tree } from '../agents/home.ts';
import type { Env } from '../base/env.ts';
import { runSubfolder } from '../base/paths.ts';
import type { HomeFile, SharedFile } from '../credentials/files.ts';

/** Every block that a launch may add to a prompt file, and so also removes where it does not apply. */
export const NOTICE_NAMES = ['sandbox-bwrap', 'sandbox-container', 'git-readonly', 'network-policy'] as const;

export type Notices = Partial<Record<(typeof NOTICE_NAMES)[number], string>>;

/** Where a sandbox sees its lasting home a second time, with no folder covered by RAM. */
export const LASTING_HOME = '/run/sandmux-home';

/** Where a sandbox with an agent sees the images that the user has pasted. */
export const PASTED_IMAGES = '/run/sandmux-pasted';

/** What is done to the sandbox's home before the start. Paths are relative to the home. It holds secrets. */
export interface HomePlan {
  /** The lasting home on the host. */
  dir: string;
  /** The value for `--credentials` that gives this home again, where the user picked `cfg` profiles. */
  picked?: string;
  /** At a site: a folder with the agents' and git's settings from the laptop, laid out as in the user's home. */
  usersHome?: string;
  /** Folders that this session has in RAM, with what lasts of them linked to the disk. */
  ramFolders: string[];
  /** Files that only this session has, in RAM. */
  files: Record<string, HomeFile>;
  /** What is laid over the agents' settings files, for this session only. */
  settings: Record<string, Tree>;
  /** Credential files that are shared with other sessions, and saved back when they are refreshed. */
  shared: SharedFile[];
  /** The blocks for the agents' prompt files, by name. */
  notices: Notices;
  /** The text of the user's own prompt files, by agent. */
  prompts: Record<string, string>;
  /** The secrets in `files` and `settings`, which no variable holds. */
  secrets: string[];
  /** The agents whose permission mode the user's own settings decide, so that they get no flag for it. */
  ownMode: string[];
  /** The agents' model and sign-in hosts. */
  hosts: string[];
  /** The agents' base URLs, all from the host's side. */
  baseUrls: string[];
}

/** The environment that leads to the user's own settings for git and the agents. */
export function usersEnv({ usersHome }: HomePlan, env: Env): Env {
  return usersHome ? { PATH: env.PATH, HOME: usersHome, GIT_CONFIG_NOSYSTEM: '1' } : env;
}

/** The host's folder that holds all that a session has in RAM, laid out as under the home. */
export function ramHome(runDir: string): string {
  return runSubfolder(runDir, 'home');
}

export function pastedImagesDir(runDir: string): string {
  return join(runDir, 'pasted');
}

export function ledgerFile(runDir: string): string {
  return join(runDir, 'home.json');
}
