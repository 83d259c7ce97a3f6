import type { AgentName } from '../agents/agent.ts';
import type { AgentTable } from '../agents/entry.ts';
import type { Env } from '../base/env.ts';
import type { Config } from '../config/config.ts';
import type { McpSetting } from '../config/mcp.ts';
import type { Settings } from '../config/settings.ts';
import type { Source } from '../credentials/cfg.ts';
import type { Project } from '../git/core/project.ts';
import type { Worktree } from '../git/core/worktree.ts';
import type { HomePlan } from '../home/plan.ts';
import type { BrokerPlan, SignInProvider } from '../network/broker/grants.ts';
import type { NetworkPlan } from '../network/network-plan.ts';
import type { SandboxSpec } from '../runtimes/runtime.ts';
import type { ToolsPlan } from '../tools/tool.ts';
import type { ConversationPlan } from './conversation.ts';
import type { UsersPart } from './credentials/users-part.ts';
import type { McpPlan } from './mcp/plan.ts';
import type { LaunchRequest } from './request.ts';

/** All that one launch will do. Plain data: stages add to it, and only the supervisor and the runtime act on it. */
export interface Plan extends SandboxSpec {
  /** The agent that `argv` starts. `null` for a custom command and for a shell. */
  agent: AgentName | null;
  /** Every agent that is set up in the sandbox: the one above, those of the `agents` setting, or all for a shell. */
  agents: AgentName[];
  /** What the settings say of agents. `agentOf` lays it over the shipped entries. */
  agentSettings?: AgentTable;
  profile: string;
  settings: Settings;
  /** The user's `notify_command`. */
  notifyCommand?: string;
  /** The user's `worktree_dir`, as a real path. */
  worktreeDir?: string;
  project: Project;
  worktree?: Worktree;
  /** Where in `argv` the user's own arguments begin. Stages put theirs before them; see `withArgs`. */
  ownArgsAt: number;
  /** The text that the agent is given, else `null`. */
  instruction: string | null;
  /** Set where there is an instruction that the command cannot take. It is among the warnings too. */
  instructionRefusal?: string;
  /** Names in `env` whose values are never shown. */
  secretNames: string[];
  /** Files to write in `runDir` before the start, by relative path. A mount brings one into the sandbox. */
  runFiles: { path: string; content: string }[];
  /** sandmux's own folders that must exist before the start, so that they can be hidden. */
  missingFolders?: string[];
  /** The worktree's `setup` command, where this launch runs it before `argv`'s own command. */
  pendingSetup?: string;
  /** Set where the result of that command is to be kept for later worktrees: under which key, and from which commit. */
  setupToKeep?: { key: string; commit: string; inputs: string[] };
  /** The writable folders in which what the host runs is protected: the workspace, rw mounts and their repositories. */
  protectedFolders?: string[];
  /** Holds the workspace of a trial, and is deleted after it. */
  trialDir?: string;
  homePlan?: HomePlan;
  /** Set where `agents.NAME.command` has replaced the agent's program. */
  hasOwnCommand?: boolean;
  /** What the credentials stage has given each agent, until the keys stage has hidden it. */
  agentSecrets?: AgentSecrets[];
  broker?: BrokerPlan;
  /** Every `[mcp.NAME]` of the settings. Those that the agent gets are in `mcp`. */
  declaredServers?: Record<string, McpSetting>;
  mcp?: McpPlan;
  /** The agents whose keys are hidden, so that all their requests to a model pass through the broker. */
  brokered?: AgentName[];
  /** The AWS CLI to ask, by profile, for keys that the context lacks. A launch then plans again with them. */
  awsExports?: Record<string, string>;
  tools?: ToolsPlan;
  /** Where the copy of a throwaway workspace is to be made. */
  workspaceCopy?: string;
  network: SandboxSpec['network'] & NetworkPlan;
  conversation?: ConversationPlan;
  /** Set where the agent's tokens are read from its transcript. `id` is the conversation's, unless the record has it. */
  transcript?: { id?: string };
  /** The agents whose tokens cannot be counted. */
  uncounted?: AgentName[];
  /** How often a failed `check` is sent back to the agent. */
  untilCheck?: number;
  /** Why `auto` took this runtime. */
  runtimeReason?: string;
  warnings: string[];
  /** What the user has outside and the sandbox lacks, each with how to bring it. A launch warns of each only once. */
  leftOut: string[];
}

/** What one agent was given to sign in with, and where each part is meant to go. */
export interface AgentSecrets {
  agent: AgentName;
  title: string;
  /** The credential files that the broker can stand in for, and the one that the agent keeps encrypted. */
  signInPaths: string[];
  sealedFile?: string;
  keys: BrokerPlan['grants'];
  /** The providers that its credential files may sign it in to. */
  providers: SignInProvider[];
  /** The text of its credential files, by path. */
  signInFiles: Record<string, string>;
  /** Where the cloud accounts that it uses are from. */
  accounts: string[];
  /** The base URLs that get no key, because a sandbox could have written them. */
  distrusted: string[];
}

/** What stages may read besides the plan. */
export interface Context {
  request: LaunchRequest;
  /** The caller's environment. */
  env: Env;
  /** What `credentials` stands for, where that took asking. Absent means the saved set of that name. */
  source?: Source;
  /** At a site: the settings as the laptop has resolved them, in place of this machine's files. */
  config?: Config;
  /** At a site: what the laptop has found, in place of this machine's variables, keys and agent settings. */
  usersPart?: UsersPart;
  /** What the AWS CLI printed for each profile that the plan's `awsExports` named. */
  awsKeys?: Record<string, unknown>;
  /** `window` is a session in tmux, `inline` is `run`, and `preview` is `plan`, which must change nothing. */
  purpose: 'window' | 'inline' | 'preview';
  /** The session's id, where it has one already. */
  id?: string;
  /** The worktree that was chosen when the launch was queued. */
  worktree?: Worktree;
  /** Set on a restart. */
  previous?: { conversation?: ConversationPlan; worktree?: Worktree; fresh: boolean };
}

export type Stage = (plan: Plan, context: Context) => Plan | Promise<Plan>;

/** Adds arguments before the user's own, which may hold a `--` and should have the last word. */
export function withArgs(plan: Plan, args: string[] = []): Plan {
  return { ...plan, argv: plan.argv.toSpliced(plan.ownArgsAt, 0, ...args), ownArgsAt: plan.ownArgsAt + args.length };
}

export function ownArgs(plan: Plan): string[] {
  return plan.argv.slice(plan.ownArgsAt);
}

export function withEnv(plan: Plan, env: Record<string, string> = {}): Plan {
  return { ...plan, env: { ...plan.env, ...env } };
}

export function withMounts(plan: Plan, ...mounts: Plan['mounts']): Plan {
  return { ...plan, mounts: [...plan.mounts, ...mounts] };
}

export function withLeftOut(plan: Plan, ...sentences: string[]): Plan {
  return { ...plan, leftOut: [...new Set([...plan.leftOut, ...sentences])] };
}

export function withWarnings(plan: Plan, ...warnings: string[]): Plan {
  return { ...plan, warnings: [...plan.warnings, ...warnings] };
}
