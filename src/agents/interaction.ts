import type { Conversations } from './conversations.ts';
import type { StatusRules } from './status-rules.ts';

/** How to talk to a running agent: its status rules, how it takes a prompt, and how it resumes a conversation. */
export interface Interaction {
  status: StatusRules;
  /** Absent where sandmux cannot resume it. */
  conversations?: Conversations;
  /** The arguments that give it a first prompt. Absent where it has none. */
  firstPrompt?: (text: string) => string[];
}
