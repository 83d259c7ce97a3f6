import { agentName } from './agent-keys.ts';
import { domain, hostFolder, imageName, innerPath, line, mount, name, profileName, variable } from './entry-types.ts';
import { secretHost, secretRequest, secretTables } from './secrets.ts';
import {
  choice,
  count,
  duration,
  filledListOf,
  flag,
  fraction,
  listOf,
  orNone,
  port,
  prose,
  size,
  type ValueType,
} from './value-types.ts';

export { AGENT_KEYS } from './agent-keys.ts';

/** One setting. Validation, the Settings screen, the JSON Schema and the reference page all come from these. */
export interface Key<T = unknown> {
  type: ValueType<T>;
  /** Absent means none, or for a list an empty one. */
  default?: T;
  help: string;
  /** Ranks a value by how much it lets a sandbox do. */
  looseness?: (value: unknown) => number;
  /** Why a project's file may not set it. */
  usersOwn?: string;
}

export type KeyTable = Readonly<Record<string, Key>>;

const NETWORK_MODES = ['open', 'public', 'restricted', 'denied'] as const;
const WORKSPACE_MODES = ['read-write', 'throwaway', 'read-only'] as const;
const ACCESS = ['read-write', 'read-only'] as const;

const loosestFirst = (modes: readonly unknown[]) => (value: unknown) => -modes.indexOf(value);
const largestFirst = (value: unknown): number => (typeof value === 'number' ? value : Infinity);

/** The keys of `[sandbox]`, which every profile takes too. */
export const SANDBOX_KEYS = {
  custom_instruction: {
    type: orNone(prose),
    help: "Added to the agent's system prompt in every sandboxed session. Empty inherits.",
  },
  extra_instructions: {
    type: listOf(prose),
    help: 'Paragraphs that follow custom_instruction. Like every list they add up, so a profile keeps what it inherits.',
  },
  runtime: {
    type: choice(['auto', 'bwrap', 'podman', 'docker', 'host']),
    default: 'auto',
    help: 'What isolates a session. auto takes the first that works of bwrap, podman and docker. host isolates nothing.',
  },
  image: { type: orNone(imageName), help: 'The image for podman and docker. None means the official image.' },
  yolo: { type: flag, default: true, help: "Skips the agent's permission prompts in a sandbox." },
  notices: { type: flag, default: true, help: 'Tells the agent, in its prompt file, what the sandbox allows.' },
  network: {
    type: choice(NETWORK_MODES),
    default: 'restricted',
    looseness: loosestFirst(NETWORK_MODES),
    help: "open shares the host's network. public reaches any public host, but not this machine or its local network. restricted reaches the allowed domains. denied reaches only the agent's own hosts.",
  },
  allowed_domains: {
    type: listOf(domain),
    help: 'What a restricted sandbox may reach, and a public one besides public hosts. *.host means subdomains only, and a set such as @pypi all the hosts of a registry, your own mirror among them.',
  },
  denied_domains: { type: listOf(domain), help: 'Hosts that are refused even where they are also allowed.' },
  allowed_ports: { type: listOf(port), help: 'Ports toward allowed domains, besides 80 and 443.' },
  host_ports: {
    type: listOf(port),
    help: "Ports of the host's loopback that appear on the sandbox's loopback, in every network mode.",
  },
  disk: { type: orNone(size), looseness: largestFirst, help: 'How much a session may add to the disk.' },
  memory: { type: orNone(size), looseness: largestFirst, help: 'How much memory a session may use.' },
  cpus: { type: orNone(fraction), looseness: largestFirst, help: 'How many processors a session may keep busy.' },
  max_processes: {
    type: orNone(count),
    looseness: largestFirst,
    help: 'How many processes a session may have at once. Threads do not count.',
  },
  timeout: {
    type: orNone(duration),
    looseness: largestFirst,
    help: 'How long a session may run. Time spent paused does not count.',
  },
  hibernate_after: {
    type: orNone(duration),
    default: 15 * 60,
    help: 'How long an agent may be idle before it is stopped to free its memory. It wakes in the same conversation.',
  },
  max_tokens: {
    type: orNone(count),
    looseness: largestFirst,
    help: 'How many tokens a session may use, input, output and cache together.',
  },
  max_cost: { type: orNone(fraction), looseness: largestFirst, help: 'How many US dollars a session may spend.' },
  workspace: {
    type: choice(WORKSPACE_MODES),
    default: 'read-write',
    looseness: loosestFirst(WORKSPACE_MODES),
    help: 'Whether a session may write its directory. Under throwaway it writes to a copy, which is discarded when it stops.',
  },
  git: {
    type: choice(ACCESS),
    default: 'read-only',
    looseness: loosestFirst(ACCESS),
    help: "Whether a session may commit. Git's hooks and configuration stay read-only either way.",
  },
  unprotected_paths: {
    type: listOf(innerPath),
    help: 'Paths such as .vscode that a session may write although the host later runs what is in them.',
  },
  syscall_filter: {
    type: flag,
    default: true,
    looseness: loosestFirst([false, true]),
    help: 'Under bubblewrap, refuses system calls that development has no use for, such as bpf and io_uring, and 32-bit programs.',
  },
  disallowed_tools: { type: listOf(line), help: 'Tools that the agent may not use, by its own names for them.' },
  mounts: { type: listOf(mount), help: 'Further paths of the host to show inside. Read-only unless marked rw.' },
  optional_mounts: { type: listOf(mount), help: 'Like mounts, but a path that does not exist is passed over.' },
  env: { type: listOf(variable), help: 'NAME passes a variable of yours on, and NAME=value sets one.' },
  agents: { type: listOf(agentName), help: 'Further agents to set up in the same sandbox.' },
  mcp: { type: listOf(name), help: 'The MCP servers that the agent gets, by the names of their [mcp.NAME] tables.' },
  credentials: { type: line, default: 'default', help: 'The saved sign-in or cfg profile to use.' },
  hide_keys: {
    type: flag,
    default: true,
    looseness: loosestFirst([false, true]),
    help: 'Gives the agent placeholders in place of its keys and sign-ins. sandmux puts the real ones into its requests.',
  },
  secrets: {
    type: secretTables,
    help: 'Variables of yours to lend. The sandbox holds a placeholder, and only the listed hosts get the real value.',
  },
  cfg: { type: flag, default: false, help: 'Asks the cfg program on PATH for credentials.' },
  copy_user_settings: {
    type: flag,
    default: true,
    help: 'Brings your agent settings, skills, providers and git settings along, without secrets. Settings that restrict an agent always come.',
  },
  clipboard: {
    type: flag,
    default: false,
    help: "Lets a sandbox write your terminal's clipboard. It can never read it.",
  },
  copy_files: { type: listOf(innerPath), help: 'Files that git ignores, such as .env, to copy into a new worktree.' },
  setup: { type: orNone(prose), help: 'A shell command that runs first in a new worktree, inside the sandbox.' },
  setup_inputs: {
    type: listOf(innerPath),
    help: 'Files such as a lockfile. While they and setup are unchanged, a new worktree gets a copy of the last result.',
  },
  check: {
    type: orNone(prose),
    help: 'A shell command that must pass, inside the sandbox, before a merge. `sandmux check` runs it at any time.',
  },
} as const satisfies KeyTable;

/** The keys of `[sandbox.secrets.NAME]`. */
export const SECRET_KEYS = {
  hosts: {
    type: filledListOf(secretHost, 'Name at least one host that may get the secret.'),
    help: 'The hosts that get the real value. Required.',
  },
  requests: {
    type: filledListOf(secretRequest, 'List a request such as "GET /**", or leave the key out to allow any.'),
    help: 'The requests that get it. Without this key, any request to those hosts does.',
  },
} as const satisfies KeyTable;

/** The keys that say what a profile is. None of them is inherited. */
export const IDENTITY_KEYS = {
  extends: { type: profileName, help: 'The profile that this one lies on top of.' },
  description: { type: prose, help: 'Shown beside the name in lists of profiles.' },
  roles: { type: listOf(name), help: 'Other names for this profile.' },
} as const satisfies KeyTable;

export const PROFILE_KEYS = { ...SANDBOX_KEYS, ...IDENTITY_KEYS };

/** The keys above the first table. */
export const TOP_KEYS = {
  default_agent: { type: agentName, default: 'claude', help: 'What starts when a launch names no command.' },
  default_profile: { type: profileName, default: 'default', help: 'The profile or role of a launch that names none.' },
  notify_command: {
    type: prose,
    usersOwn: 'It runs on the host',
    help:
      'A shell command that runs on the host, in place of the bell, when a session needs you or ends. ' +
      'It gets SANDMUX_SESSION, SANDMUX_EVENT and SANDMUX_DETAIL. Only your own file may set it.',
  },
  max_working: {
    type: orNone(count),
    usersOwn: 'It counts the sessions of all your projects',
    help: 'How many agents may be in a turn at once. Further first prompts wait, in order. Only your own file may set it.',
  },
  worktree_dir: {
    type: hostFolder,
    usersOwn: 'It names a place on your machine',
    help: 'Where new worktrees go. Existing ones stay where they are. Only your own file may set it.',
  },
} as const satisfies KeyTable;

/** What one table of one file says, checked. */
export type Values<Table extends KeyTable> = {
  -readonly [Name in keyof Table]?: Table[Name]['type'] extends ValueType<infer T> ? T : never;
};

export function defaultOf(key: Key): unknown {
  if (key.type.form === 'secrets' || key.type.form === 'table') return {};
  return key.type.form === 'list' ? [] : key.default;
}
