export type RuntimeName = 'bwrap' | 'podman' | 'docker' | 'host';
export type NetworkMode = 'open' | 'restricted' | 'denied';
export type Access = 'read-write' | 'read-only';

export interface MountSetting {
  /** As written: it may start with `~`, or be relative to the workspace. */
  source: string;
  /** Absent means the same path as on the host. */
  target?: string;
  writable: boolean;
}

/** A profile's settings with every layer applied. Sizes are in megabytes and times in seconds. Absent means none. */
export interface Settings {
  custom_instruction?: string;
  runtime: RuntimeName | 'auto';
  image?: string;
  yolo: boolean;
  notices: boolean;
  network: NetworkMode;
  allowed_domains: string[];
  denied_domains: string[];
  allowed_ports: number[];
  host_ports: number[];
  disk?: number;
  memory?: number;
  cpus?: number;
  max_processes?: number;
  timeout?: number;
  workspace: Access;
  git: Access;
  /** Paths in the workspace, such as `.vscode`, that are freed from the protection of files that the host runs. */
  unprotected_paths: string[];
  disallowed_tools: string[];
  mounts: MountSetting[];
  /** Like `mounts`, but one that does not exist is passed over. */
  optional_mounts: MountSetting[];
  env: string[];
  agents: string[];
  credentials: string;
  /** Whether the `cfg` credential tool is asked. */
  cfg: boolean;
  /** Whether the user's own agent settings, git identity and editor come along. */
  copy_user_settings: boolean;
  /** Whether a sandbox may write the clipboard. */
  clipboard: boolean;
  copy_files: string[];
  setup?: string;
  check?: string;
}

export interface Profile {
  /** The profile's own name, also where a role was asked for. */
  name: string;
  settings: Settings;
  warnings: string[];
}

/** `[agents.NAME]`. */
export interface AgentSettings {
  command?: string;
  args: string[];
}
