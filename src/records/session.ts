import { array, nullable, number, object, string } from 'zod/mini';
import type { AgentName } from '../agents/agent.ts';
import type { ProcessIdentity } from '../base/process-identity.ts';
import { StoredFormat } from '../base/stored.ts';
import type { RuntimeName } from '../config/settings.ts';
import type { Worktree } from '../git/core/worktree.ts';
import type { Limits } from '../limits/limits.ts';
import type { ConversationPlan } from '../pipeline/conversation.ts';
import type { LaunchRequest } from '../pipeline/request.ts';
import type { Pane } from '../tmux/windows.ts';
import type { Spent, UsageJson } from '../usage/spent.ts';

export const STATUSES = ['starting', 'working', 'waiting', 'idle', 'paused', 'stopped', 'failed'] as const;
export type Status = (typeof STATUSES)[number];

/** What a session is. Commands write it, under the lock of the records. */
export interface SessionRecord {
  id: string;
  name: string;
  createdAt: string;
  agent: AgentName | null;
  /** What to show for it: the agent's name, or a custom command's program. */
  program: string;
  profile: string;
  runtime: RuntimeName;
  dir: string;
  /** The project's root. */
  project: string;
  worktree?: Worktree;
  /** Where it runs, if not on this machine. */
  site?: string;
  /** The first prompt. */
  task?: string;
  /** The name of the sessions that were started together on that task. */
  group?: string;
  /** The id of the session whose work it reviews. */
  reviewOf?: string;
  /** For the next start. It has no prompt, and its variables have no values. */
  request: LaunchRequest;
}

/** Something that waits for the user. */
export interface InboxItem {
  /** Unique in its session. A question's changes when the question does, so a stale answer can be refused. */
  id: string;
  kind: 'question' | 'network' | 'limit' | 'error';
  /** One line. */
  detail: string;
  since: string;
  /** As much of the screen, or of an explanation, as is needed to decide. */
  context?: string[];
  /** What can be answered, each with one key. The `answer` request takes the key. */
  choices: { key: string; label: string }[];
}

/** Why the agent's last turn did not finish. */
export interface FailedTurn {
  /** One line: the kind of failure, and the agent's own words. */
  cause: string;
  cure: string;
}

export interface Usage {
  diskMb?: number;
  memoryMb?: number;
  processes?: number;
  /** Since this start, as `max_tokens` and `max_cost` count. */
  tokens?: number;
  costUsd?: number;
  /** Time that counted toward the timeout, as of `measuredAt`. */
  seconds?: number;
  measuredAt?: string;
}

export interface Conflict {
  /** The other session's id, where it is not the base branch. */
  session?: string;
  /** Its name, or the base branch's. */
  with: string;
  files: string[];
}

export interface PullRequest {
  url: string;
  state: 'open' | 'draft' | 'merged' | 'closed';
  /** `null` where it has none. */
  checks: 'pending' | 'passed' | 'failed' | null;
}

export interface Hibernation {
  at: string;
  runDir: string;
  /** Why the last attempt to wake it failed. */
  failure?: string;
}

/** How a session is doing. While a supervisor lives, it alone writes this. */
export interface SessionState {
  status: Status;
  /** When the status last changed. */
  since: string;
  /** The command that is starting it, until there is a supervisor. */
  launcher?: ProcessIdentity;
  /** While it is hibernated, this is the shell that holds its pane. */
  supervisor?: ProcessIdentity;
  /** Set while it waits for a place under `max_working`. It is worked out at each read. */
  queued?: boolean;
  /** For a session at a site: set while it has not been sent there, because of `max_working`. */
  awaitsPlace?: boolean;
  /** Set until its first prompt is submitted. Until then each start goes through the queue. */
  beforeFirstTurn?: boolean;
  /** Set while an agent is in a turn, and left as it is when the session ends meanwhile. */
  inTurn?: boolean;
  /** The time of its finished turns, over all its starts. */
  workedSeconds?: number;
  /** For a session at a site: the link that keeps this state current. Such a state names no supervisor. */
  link?: ProcessIdentity;
  /** Why its site does not answer. The rest is then what was last heard. */
  unreachable?: string;
  /** How many prompts are queued at its site. Absent until the site has told of the session. */
  prompts?: { length: number; lengthAhead: number };
  /** At a site: set while the agent waits for the laptop to renew a sign-in. Each request has a new number. */
  renewal?: number;
  /** The process that shows it in `tmux`, once it has been attached to. */
  window?: ProcessIdentity;
  hibernated?: Hibernation;
  /** Set from the end of a hibernation until the agent is ready. */
  waking?: boolean;
  /** Whether the command has been started. */
  launched?: boolean;
  /** What a slow start is busy with. */
  progress?: string;
  /** Set while the worktree's `setup` command runs, and left as it is when the session ends meanwhile. */
  inSetup?: boolean;
  /** Set until the turn is tried again, skipped or followed by another, also across a restart. It holds the queue. */
  failedTurn?: FailedTurn;
  /** The control socket's path. */
  socket?: string;
  tmux?: Pane;
  exitCode: number | null;
  /** Why it failed, where that was not the command's own doing. */
  error?: string;
  /** What to do about that. */
  cure?: string;
  /** It did not end by itself or by `stop`: tmux, the supervisor or the machine went down under it. */
  interrupted?: boolean;
  warnings: string[];
  ports: { sandbox: number; host: number }[];
  inbox: InboxItem[];
  limits?: Limits;
  usage?: Usage;
  /** The tokens and their cost, over all its starts. */
  spent?: Spent;
  /** Set for the moment in which `spent` lacks a price or a transcript's last lines. */
  counting?: boolean;
  /** Set from the end of a turn until its checkpoint is taken. An edit made meanwhile may count as the agent's. */
  checkpointing?: boolean;
  /** When it will go on by itself after a provider's limit. */
  retryAt?: string;
  /** The id of the key that the agent last used, and the time that its provider gave, by `Date.now()`. */
  provider?: { credential: string; limitedUntil?: number };
  conversation?: ConversationPlan;
  /** The start of the agent's last reply, as one line. */
  reply?: string;
  /** The branch that is checked out in its directory. */
  branch?: string;
  changes?: { added: number; removed: number; files: number };
  /** The base's commit when `behind` and `merged` were found. `sessions/review/bases.ts` corrects them once it moves. */
  baseTip?: string;
  /** How many commits of the base it lacks. */
  behind?: number;
  /** Whether all its work has landed. */
  merged?: boolean;
  /** Absent once the files have changed. */
  check?: 'passed' | 'failed';
  pr?: PullRequest;
  /** The conflicts that were found when this session was last looked at. */
  conflicts?: { checkedAt: string; found: Conflict[] };
}

// A newer release may know more agents, runtimes and statuses, so these are checked only as text.

export const recordFormat = StoredFormat.partial<SessionRecord>(
  () =>
    object({
      ...{ id: string(), name: string(), createdAt: string(), program: string(), profile: string() },
      ...{ runtime: string(), dir: string(), project: string() },
      request: object({ command: array(string()), dir: string() }),
    }),
  { durable: true },
);

export const stateFormat = StoredFormat.partial<SessionState>(() =>
  object({
    ...{ status: string(), since: string(), exitCode: nullable(number()), warnings: array(string()) },
    ...{ ports: array(object({})), inbox: array(object({})) },
  }),
);

/** A record with its state, corrected for a supervisor that is gone. */
export interface Session extends SessionRecord {
  state: SessionState;
  /** Whether its supervisor lives, or it is hibernated. */
  running: boolean;
}

/** The form that `list --json` prints. Its names are fixed. */
export interface SessionJson {
  id: string;
  name: string;
  agent: AgentName | null;
  profile: string;
  runtime: RuntimeName;
  dir: string;
  branch: string | null;
  status: Status;
  hibernated: boolean;
  window: string | null;
  pid: number | null;
  exitCode: number | null;
  createdAt: string;
  ports: { sandbox: number; host: number }[];
  conflicts: { with: string; files: string[] }[];
  warnings: string[];
  usage: UsageJson;
  retryAt: string | null;
  task: string | null;
  group: string | null;
  queued: boolean;
  behind: number | null;
  merged: boolean;
  check: 'passed' | 'failed' | null;
  pr: PullRequest | null;
  site: string | null;
  reachable: boolean;
}

/** Whether there is a failed turn, or a prompt that a provider's limit holds, to try now. */
export function canRetry({ failedTurn, retryAt, status }: SessionState): boolean {
  return failedTurn !== undefined || (retryAt !== undefined && status === 'idle');
}

export function hibernationText({ failure }: Hibernation): string {
  return failure ? `could not wake: ${failure}` : 'hibernated';
}

export function initialState(): SessionState {
  return { status: 'starting', since: new Date().toISOString(), exitCode: null, warnings: [], ports: [], inbox: [] };
}

/** Each status has a symbol of its own, so colour is never needed to tell them apart. */
export const STATUS_SYMBOLS: Record<Status, string> = {
  starting: '…',
  working: '●',
  waiting: '?',
  idle: '○',
  paused: '‖',
  stopped: '■',
  failed: '✗',
};
