import type { Duplex, Readable, Writable } from 'node:stream';
import type { Env } from '../base/env.ts';
import type { SandmuxError } from '../base/errors.ts';
import type { Mount } from '../base/mounts.ts';
import type { NetworkMode, RuntimeName } from '../config/settings.ts';
import type { Limits } from '../limits/limits.ts';
import type { Traits } from './traits.ts';

/** The part of a launch plan that a runtime carries out. Plain data. */
export interface SandboxSpec {
  /** The session's id. */
  id: string;
  runtime: RuntimeName;
  image: string | null;
  argv: string[];
  /** The working directory, which has the same path inside and out. */
  dir: string;
  /** The home's path inside. */
  home: string;
  /** The whole environment inside. It holds secrets, so it never goes on a command line or a disk. */
  env: Record<string, string>;
  /** Folders for the end of PATH, unless `env` sets one. */
  extraPath?: string[];
  /** Further programs that the command starts, for a runtime that shows those of this machine. */
  programs?: string[];
  /** Applied shallowest target first. Of two with one target the later wins. */
  mounts: Mount[];
  /** Paths inside that are covered with something empty and read-only. */
  hidden: string[];
  /** Symbolic links to make inside, outside any mount. */
  links: { path: string; to: string }[];
  network: {
    /** Only `open` shares the host's network. */
    mode: NetworkMode;
    /** Ports of the sandbox's loopback whose connections the bridge brings out. */
    bridgedPorts: number[];
    /** Ports of the sandbox's loopback that `dial` will be asked for. */
    publishedPorts: number[];
  };
  limits: Limits;
  /** The setting `syscall_filter`, for a runtime with the trait `filtersCalls`. */
  syscallFilter: boolean;
  /** The session's private RAM folder on the host. It exists from just before the start until the end. */
  runDir: string;
}

/** A command to run on the host, with its whole environment. */
export interface HostCommand {
  file: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
  /** Set where nothing is isolated, so the command may have the descriptors that the caller left open. */
  keepsDescriptors?: boolean;
}

/** A process that the supervisor has attached to a pty or to pipes. */
export interface Attached {
  pid: number;
  /** Its exit code, or 128+N for a signal. Settles once all its output has been passed on. */
  exited: Promise<number>;
}

export interface StartOptions {
  /** The caller's environment on the host. */
  env: Env;
  /** Whether `attach` gives a terminal rather than pipes. */
  terminal: boolean;
  attach(command: HostCommand): Attached;
  /** Without a terminal: the command's stdio, for a runtime that carries the bytes itself in place of `attach`. */
  pipes?(): { stdin: Readable | undefined; stdout: Writable; stderr: Writable };
  /** Takes each connection that something inside makes to one of the bridged ports. */
  onConnection(port: number, stream: Duplex): void;
  /** Shows a line of progress, such as an image pull's. */
  report(text: string): void;
  /** Records what the start found out, such as a limit that the engine ignores. */
  warn(text: string): void;
}

/** Absent where that limit is not set, or cannot be measured. */
export interface SandboxUsage {
  diskMb?: number;
  memoryMb?: number;
  processes?: number;
  /** Whether `diskMb` may be about to rise. */
  isWriting: boolean;
}

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  /** In seconds since the boot. */
  startedAt: number;
  /** Whether its input is a pipe or a socket. */
  readsPipe: boolean;
  /** Differs from that of a later process with the same `pid`. */
  id: string;
  name: string;
}

/** What would end with a sandbox. */
export interface Contents {
  /** Oldest first, and without sandmux's own, so the first is the command. */
  processes: RunningProcess[];
  /** By their paths inside. `names` are those at the top, unless it cannot be listed. */
  ramDisks: { path: string; bytes: number; names?: string[] }[];
}

export interface Sandbox {
  /** The command's exit code, or 128+N for a signal. */
  exited: Promise<number>;
  /** Measures what these limits bound. `onNews` is called when a slower measurement has finished. */
  usage(limits: Limits, onNews: () => void): SandboxUsage;
  /** `undefined` where it cannot be seen into, as in an engine's virtual machine. */
  contents(): Contents | undefined;
  /** Connects to one of the published ports inside. */
  dial(port: number): Promise<Duplex>;
  /** The host command that runs another program in this same sandbox, on a terminal of its own or on pipes. */
  enter(argv: string[], terminal: boolean): HostCommand;
  /** Signals the command. */
  signal(signal: NodeJS.Signals): void;
  /** Stops and continues every process inside, from outside. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Applies raised limits to what the kernel or the engine enforces. */
  setLimits(limits: Limits): Promise<void>;
  /** Ends whatever still runs and frees what the sandbox held. It may be called twice. */
  destroy(): Promise<void>;
}

/** A program of the machine's, and its oldest version that will do. `title` begins what `--version` prints. */
export interface Requirement {
  command: string;
  title: string;
  oldest: string;
}

export interface Runtime {
  name: RuntimeName;
  traits: Traits;
  requires?: Requirement;
  /** Whether a start would find this image without pulling it. Absent where images are not used. */
  hasImage?(image: string, env: Env): Promise<boolean>;
  /** Why it cannot work on this machine, if it cannot. `quick` leaves out what the start would find anyway. */
  problem(env: Env, options?: { quick?: boolean }): Promise<SandmuxError | undefined>;
  /** The home's path inside. */
  home(env: Env): string;
  /** The runtime's own part of the plan, such as system mounts or the image. It changes nothing on the machine. */
  complete(spec: SandboxSpec, env: Env): Promise<Partial<SandboxSpec> & { warnings?: string[] }>;
  /** What an earlier plan needs besides, where the command has been upgraded since. */
  renew?(spec: SandboxSpec): Pick<SandboxSpec, 'mounts' | 'links'>;
  /** Called once the run folder exists, before the session's files are written there. */
  prepare?(spec: SandboxSpec, env: Env): void;
  /** Resolves once the command runs. It throws, leaving nothing behind, if the sandbox could not be made. */
  start(spec: SandboxSpec, options: StartOptions): Promise<Sandbox>;
  /** Removes what is left of a session whose supervisor was killed. Its `runDir` is still there. */
  sweep?(session: { id: string; runDir: string }, env: Env): Promise<void>;
}
