import type { Tree } from './home.ts';
import type { Pattern } from './pattern.ts';
import { fill, fillText } from './templates.ts';
import type { History, Transcripts } from './transcripts.ts';

export interface Steering {
  args?: string[];
  env?: Record<string, string>;
  /** Goes before all other arguments. */
  subcommand?: string[];
}

/** Fills in `{home}`, which only a plan knows. */
export function inHome({ args, env = {}, subcommand }: Steering, home: string): Steering {
  const variables = Object.entries(env).map(([name, value]) => [name, fillText(value, { home })] as const);
  return { args: fill(args, { home }), env: Object.fromEntries(variables), subcommand };
}

/** Makes an agent write JSON with a `session_id` to the note whenever it moves to another conversation. */
export interface Follower {
  /** Files for the folder, by relative path. */
  files?: Record<string, string>;
  args?: string[];
  /** What to lay over its settings files, which can be done only in a sandbox. */
  settings?: Record<string, Tree>;
}

/** How an agent is started in a conversation that can be found again, and put back into it. */
export interface Conversations {
  /** Relative to the home. */
  historyDir: string;
  /** The same on the host, where a variable has moved it. */
  movedBy: { variable: string; path: string };
  /** Arguments with which it holds no conversation on a screen. */
  otherUses: string[];
  /** Arguments with which the user has picked a conversation, and those of them that a value may follow. */
  picks: { flags: string[]; withValue: string[] };
  /** `id` is a new UUID, for an agent that lets its caller choose. */
  begin(id: string): Steering;
  /** `undefined` where the history does not have that conversation. */
  resume(id: string, history: History): Steering | undefined;
  /** It has no id to go by, and resumes the home's latest conversation, which may be another session's. */
  takesLatest?: boolean;
  /** What a resumed conversation looks like, for an agent that shows its input box before it has loaded one. */
  loaded?: Pattern;
  /** For an agent that chooses the id itself. Its start is enough. */
  idInTitle?: RegExp;
  /** `folder` is the session's own, as the agent sees it. */
  follow?(folder: string, command: string): Follower;
  /** What makes a resumed conversation take a changed instruction. Absent where nothing does. */
  renewInstruction?: string[];
  /** Absent where sandmux cannot read tokens from its history. */
  transcripts?: Transcripts;
  /** For an agent that can set itself a time at which to go on. */
  schedule?: Schedule;
}

export interface Schedule {
  /** Where it keeps jobs that outlast a conversation, relative to the workspace. */
  projectFile: { path: string; isPending(text: string): boolean };
  /** Picks the lines of a transcript that `isPending` needs. */
  lines: RegExp;
  isPending(lines: string[], now: number): boolean;
}

/** The hooks of Claude Code and Gemini CLI have this form in common. */
export function sessionStartHooks(command: string, ...matchers: string[]): Tree {
  return { hooks: { SessionStart: matchers.map((matcher) => ({ matcher, hooks: [{ type: 'command', command }] })) } };
}
