import type { HostSetName } from './host-sets.ts';

/** What a launch takes from the user's tools. None of it is secret. */
export interface ToolsPlan {
  /** Settings files for the lasting home, by relative path. */
  files: Record<string, string>;
  /** The URLs in those settings. */
  registries: Partial<Record<HostSetName, string[]>>;
  /** What to show in place of each file of an installation that holds a token, by its real path. */
  covers: Record<string, string>;
}
