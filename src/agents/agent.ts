import type { Conversations } from './conversations.ts';
import type { Entry } from './entry.ts';
import type { AgentHome, AgentSignIn, SetUp, Situation, Tree } from './home.ts';
import type { Models } from './models.ts';
import type { OwnSettings } from './own-settings.ts';
import { SHIPPED } from './shipped.ts';
import type { StatusRules } from './status-rules.ts';
import type { ToolRestriction, ToolSituation } from './tools.ts';

/** The built-in agents. Settings can define more. */
export const AGENT_NAMES = Object.keys(SHIPPED) as [string, ...string[]];
export type AgentName = string;

/** Arguments and variables that switch something on. */
export interface Switch {
  args?: string[];
  env?: Record<string, string>;
}

/** All that sandmux knows of one agent, made of its entry and its quirks. No code outside the table tests an agent's name. */
export interface Agent {
  name: AgentName;
  /** The agent that it is a variant of, through `extends`, or else its own name. */
  base: AgentName;
  entry: Entry;
  title: string;
  command: string;
  /** The command that installs it, for error messages. */
  install?: string;
  /** Skips its permission prompts. `unless` lists arguments with which the user has chosen a mode of their own. */
  yolo: Switch & {
    unless: string[]; /** Brings the prompts back, where the agent's own default does not ask. */
    off?: string[];
  };
  /** Settings to the same effect, for an image that is run without sandmux and given a key. */
  ungated?: Record<string, Tree>;
  /** Absent where the agent has no flag for an instruction. */
  instruction?: InstructionRoute;
  interaction: Interaction;
  hosts: AgentHosts;
  /** Takes tools away, by Claude Code's names or the agent's own. */
  disallowTools(names: string[], situation: ToolSituation): ToolRestriction;
  /** Names for `disallowTools` of the search and fetch tools that run on the provider's side, past any network policy. */
  providerTools: string[];
  /** Its settings in a project, which the user's own agent would obey on the host. */
  projectFiles: string[];
  home: AgentHome;
  signIn: AgentSignIn;
  models: Models;
  ownSettings: OwnSettings;
  /** What takes it straight to its prompt: no first-run dialog, telemetry, update check or daemon. */
  setUp(situation: Situation): SetUp;
}

export interface AgentHosts {
  model: string[];
  signIn: string[];
  /** Telemetry and update checks, which are refused at once and never asked about. */
  quiet: string[];
}

/** How to talk to a running agent: its status rules, how it takes a prompt, and how it resumes a conversation. */
export interface Interaction {
  status: StatusRules;
  /** Absent where sandmux cannot resume it. */
  conversations?: Conversations;
  /** The processes of its own that it starts in a turn and keeps, by the first 15 characters of their names. */
  helpers?: string[];
  /** The arguments that give it a first prompt. Absent where it has none. */
  firstPrompt?: (text: string) => string[];
  /** What to type to end a turn. */
  interruptKeys?: string;
}

/** How an instruction reaches an agent. */
export interface InstructionRoute {
  /** None where it takes only a file. */
  args(text: string): string[];
  /** For text too long for one argument. The file's path is relative to the sandbox's home. */
  viaFile?(text: string, place: { home: string; id: string }): { path: string; content: string; args: string[] };
  /** The options that the file route uses, and that can be given only once. */
  fileOptions: string[];
  /** Takes the user's own instruction flag out of their arguments, since the agent would heed only one of the two. */
  takeOwn(args: string[]): { text?: string; rest: string[] };
}

export function instructionRefusal(tool: string): string {
  return `${tool} cannot take a custom instruction, so it starts without yours`;
}

/** What to do where its program is not found. */
export function installCure({ name, title, install }: Agent): string {
  return `Install ${title}${install ? ` with \`${install}\`` : ''}, or set agents.${name}.command.`;
}
