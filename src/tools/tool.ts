import type { Env } from '../base/env.ts';
import type { Format } from './formats.ts';
import type { HostSetName } from './host-sets.ts';

/**
 * All that sandmux knows of one development tool. No code outside the table tests a tool's name.
 *
 * A path of the user's is absolute, relative to the home, or starts with `$VARIABLE`; see `places.ts`.
 */
export interface Tool {
  /** Commands that print a version. `doctor` compares what they say outside and inside. */
  probes?: string[];
  /** Where it is installed. Only a sandbox that has the host's programs is shown these. */
  places?: Place[];
  /** A file that marks the folder above a `bin` on PATH as an installation that is needed whole. */
  prefixMarker?: string;
  /** Files that choose its version, in the home or in any folder above the project. */
  versionFiles?: string[];
  /** Variables that name places or versions of this machine, and so mean nothing in an image. */
  machineVariables?: RegExp;
  /** Its lockfiles, each with the command that installs the packages in it. */
  lockfiles?: Record<string, string>;
  /** Files that it makes again by itself, by path. They are left out of a kept `setup` result if they name the worktree. */
  remade?: RegExp;
  /** Folders of the home in which it makes an entry for each checkout. A `setup` that adds one has to run each time. */
  perCheckout?: string[];
  settings?: ToolSettings;
  /** Sends its per-user installs and stores to places that the session may write. */
  writes?(situation: Situation): Writes;
  /** Points it at the proxy, where the usual variables do not. `env` is what the sandbox has so far. */
  proxy?(proxy: ProxyAddress, env: Record<string, string>): Record<string, string>;
  /** Has it trust the session's certificate authority. `hasOwn` is whether the user's settings name any of their own. */
  trust?(files: TrustFiles, hasOwn: boolean): Record<string, string>;
  /** Has it send a lent token, which is in that variable, to these URLs. */
  lend?(variable: string, urls: string[], env: Record<string, string>): Record<string, string>;
  /** The environments that it has made in a project. A sandbox can write them, so they are untrusted. */
  environments?(dir: string, env: Env): ProjectEnvironment[];
}

export interface Place {
  /** The first that exists counts. A `$VARIABLE` among them is set inside, if the folder is not in its usual place. */
  roots: string[];
  /** What is shown of it, read-only. A `*` stands for each entry of a folder, which itself stays the session's own. */
  shown: string[];
  /** Its installations, which may be links and may hold settings with tokens. */
  prefixes?: string;
}

/** The user's settings that come along. Each pattern is tried on a setting's dotted key, or on a variable's name. */
export interface ToolSettings {
  files?: SettingsFile[];
  variables?: RegExp;
  /** For variables that hold several settings each. */
  variableFormat?: Format;
  /** Settings that name a registry, whose host then belongs to `hostSet`. */
  registry?: RegExp;
  hostSet?: HostSetName;
  /** The registry that applies where several settings compete for it. It throws if that is no URL. */
  mainRegistry?(env: Env): string;
  /** Settings that name a file of certificates. */
  certificate?: RegExp;
  /** The files of certificates that its settings name, where other code carries those settings. */
  certificateFiles?(env: Env): string[];
  /** Settings that name caches or programs of the host. They are dropped without a word. */
  hostOnly?: RegExp;
  /** Settings that are or may be secrets, although their names do not say so. */
  secret?: RegExp;
  /** Settings that only look like secrets. */
  harmless?: RegExp;
  /** Files that cannot be cleaned of secrets. A launch names them. */
  uncarried?: string[];
  /** Its settings files in an installation. The sandbox sees them without their secrets. */
  inPrefix?: Record<string, Format>;
}

export interface SettingsFile {
  /** Relative to the home, outside and inside. */
  path: string;
  format: Format;
  /** Where the user's own is, if not at `path`. The first that exists counts. */
  from?: string[];
  /** Lines of sandmux's own, which are added at the end. */
  added?(situation: Situation): string[];
}

export interface Situation {
  /** The caller's environment. */
  env: Env;
  /** The home's path inside. */
  home: string;
  /** Where that home lies on the host. */
  homeOnHost: string;
  /** The folder inside that takes per-user installs. Its `bin` is on PATH. */
  prefix: string;
  /** Whether the sandbox has the host's programs, and not an image's. */
  hasHostPrograms: boolean;
}

export interface Writes {
  env?: Record<string, string>;
  /** Words to add to variables that hold several options. */
  options?: Record<string, string>;
  /** Further folders for the end of PATH. */
  path?: string[];
  /** Files for the home, by relative path. */
  files?: Record<string, string>;
  /** Paths that must be the same as outside. The session's home has a folder of its own for each. */
  stores?: string[];
}

export interface TrustFiles {
  /** Every authority, for a tool that takes this file in place of its own list. */
  bundle: string;
  /** Only the session's and the user's own. */
  added: string;
}

export interface ProxyAddress {
  host: string;
  port: number;
  url: string;
  /** What programs reach without it. */
  direct: string[];
  /** The folder inside that holds sandmux's helper scripts. */
  helpers: string;
}

export interface ProjectEnvironment {
  path: string;
  /** What it needs of the host. Absent where it leads to something that is no installation of the tool. */
  needs?: string[];
}

/** Relative to the home. `~/.local` will not do, since the user's own may be shown there, read-only. */
export const SESSION_PREFIX = '.sandbox-tools';

/** A file of certificates is mounted below this folder, under its path on the host. */
export const CERTIFICATES_INSIDE = '/run/sandmux-certificates';

/** What a launch takes from the user's tools. None of it is secret. */
export interface ToolsPlan {
  /** Settings files for the lasting home, by relative path. */
  files: Record<string, string>;
  /** The URLs in those settings. */
  registries: Partial<Record<HostSetName, string[]>>;
  /** What to show in place of each file of an installation that holds a token, by its real path. */
  covers: Record<string, string>;
  /** The files of certificates that those settings name, on the host. */
  certificateFiles: string[];
}
