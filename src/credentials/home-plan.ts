import type { Tree } from '../agents/home.ts';

/** What is done to the sandbox's home before the start. Paths are relative to the home. It holds secrets. */
export interface HomePlan {
  /** The lasting home on the host. */
  dir: string;
  /** Folders that this session has in RAM, with what lasts of them linked to the disk. */
  ramFolders: string[];
  /** Files that only this session has, in RAM. */
  files: Record<string, string>;
  /** What is laid over the agents' settings files, for this session only. */
  settings: Record<string, Tree>;
  /** Sign-ins that are shared with other sessions, and saved back when they are refreshed. */
  shared: SharedSignIn[];
  /** The blocks for the agents' prompt files, by name. */
  notices: Record<string, string>;
  /** The agents' model and sign-in hosts. */
  hosts: string[];
  /** The agents' base URLs, all from the host's side. */
  baseUrls: string[];
}

/** One credential file, and where it is kept between sessions. */
export interface SharedSignIn {
  path: string;
  store: string;
}
