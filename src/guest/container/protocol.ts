/** What the host asks of the guest, the Node program that is the container's main process. */
export type Request = ({ type: 'start' } & Launch) | { type: 'signal'; signal: NodeJS.Signals };

export interface Launch {
  argv: string[];
  dir: string;
  /** Laid over the image's own environment. */
  env: Record<string, string>;
  /** Folders for the end of the image's PATH, unless `env` sets one. */
  extraPath: string[];
  /** With a terminal the engine starts the command, through `START_SCRIPT`. Without, the guest does. */
  terminal: boolean;
  bridgedPorts: number[];
}

export type Report =
  { type: 'ready'; cgroup: CgroupLimits } | { type: 'started' } | { type: 'exited'; code: number } | Failure;

export type Failure =
  | { type: 'failed'; reason: 'not-found' | 'no-shell' }
  /** The user's files belong to someone else in here, namely to `owner`. */
  | { type: 'failed'; reason: 'owner'; owner: { uid: number; gid: number } }
  | { type: 'failed'; reason: 'other'; detail: string };

/** What the container's cgroup really holds. `null` is no limit. */
export interface CgroupLimits {
  memoryBytes: number | null;
  cpus: number | null;
  tasks: number | null;
}

/** In the official image, lists the variables that are there for a plain `run`. A session's profile decides those. */
export const PLAIN_RUN_VARIABLES = 'SANDMUX_PLAIN_RUN_VARIABLES';
export const GUEST_TITLE = 'sandmux-guest';
/** Where the host mounts the guest's code. */
export const GUEST_DIR = '/run/sandmux-guest';
/** In RAM, and out of the way of those who empty /tmp. */
export const SCRIPT_DIR = '/dev/shm/.sandmux';
export const START_SCRIPT = `${SCRIPT_DIR}/start`;
/** Runs its arguments with the session's environment. */
export const ENTER_SCRIPT = `${SCRIPT_DIR}/enter`;
