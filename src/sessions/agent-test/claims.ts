import type { Agent } from '../../agents/agent.ts';
import type { Entry } from '../../agents/entry.ts';

interface Claim {
  text: string;
  /** The keys of the entry that it rests on. */
  keys: (keyof Entry)[];
  /** Absent for what holds of every agent. */
  isMade?(agent: Agent): boolean;
}

/** What an entry can say of its agent, in the order of the report. */
export const CLAIMS = {
  start: { text: 'it starts with no dialog', keys: ['args', 'env', 'files', 'waiting_pattern', 'working_pattern'] },
  prompt: { text: 'a prompt arrives once', keys: ['input_pattern', 'files', 'mock_args', 'mock_env', 'mock_files'] },
  instruction: {
    text: 'the instruction arrives',
    keys: ['instruction_args', 'instruction_file_args'],
    isMade: ({ instruction }) => instruction !== undefined,
  },
  key: {
    text: 'its key is hidden',
    keys: ['key_variables', 'pass_key_as'],
    isMade: ({ signIn }) => signIn.keyVariables.length > 0,
  },
  working: {
    text: 'working is seen',
    keys: ['working_pattern', 'working_title_pattern'],
    isMade: ({ entry, interaction: { status } }) =>
      Boolean(entry.reports_status || status.working || status.workingTitle),
  },
  idle: { text: 'idle is seen', keys: ['working_pattern', 'waiting_pattern', 'failed_pattern'] },
  yolo: {
    text: 'yolo skips its questions',
    keys: ['yolo_args', 'yolo_env'],
    isMade: ({ entry }) => Boolean(entry.yolo_args?.length || entry.yolo_env?.length),
  },
  resume: {
    text: 'it resumes',
    keys: ['resume_args', 'resume_env', 'session_args', 'history_dir', 'history_file', 'loaded_pattern'],
    isMade: ({ interaction }) => interaction.conversations !== undefined,
  },
  failed: {
    text: 'a failed turn is seen',
    keys: ['failed_pattern', 'sent_pattern'],
    isMade: ({ entry, interaction: { status } }) => Boolean(entry.reports_status || status.failure),
  },
  waiting: {
    text: 'waiting is seen',
    keys: ['waiting_pattern', 'waiting_title_pattern', 'no_yolo_args'],
    // A built-in agent that reads its screen in code has no pattern for it.
    isMade: ({ entry, interaction: { status } }) =>
      Boolean(entry.reports_status || entry.waiting_pattern || entry.waiting_title_pattern || status.dialogTop),
  },
} satisfies Record<string, Claim>;

export type ClaimName = keyof typeof CLAIMS;

export function isClaimed(agent: Agent, name: ClaimName): boolean {
  return (CLAIMS[name] as Claim).isMade?.(agent) ?? true;
}

export interface Verdict {
  /** `not tried` is for a claim that needs another which has failed, or something that the agent does not do. */
  result: 'passed' | 'failed' | 'not claimed' | 'not tried';
  detail: string;
}

export interface Finding extends Verdict {
  claim: ClaimName;
  text: string;
  /** The keys to look at, for a claim that has failed or is not made. */
  keys: string[];
  /** The agent's screen when the claim failed. */
  screen: string[] | null;
}
