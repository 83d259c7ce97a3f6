import type { Agent, InstructionRoute } from './agent.ts';
import type { Conversations } from './conversations.ts';
import type { Patterns } from './from-entry/patterns.ts';
import type { AgentHome, AgentSignIn } from './home.ts';
import type { OwnSettings } from './own-settings.ts';
import type { StatusRules } from './status-rules.ts';
import type { History } from './transcripts.ts';

/** What a built-in agent's entry in `agents.toml` cannot say. An agent that extends it has these too. */
export interface Quirks extends Partial<
  Pick<Agent, 'ungated' | 'disallowTools' | 'providerTools' | 'models' | 'setUp'>
> {
  home?: Pick<AgentHome, 'settings' | 'aliases' | 'seeds' | 'user'>;
  signIn?: Partial<Pick<AgentSignIn, 'keyVariables' | 'manyProviders' | 'forwarded' | 'accountHosts' | 'sealedKey'>> & {
    /** Files with secrets that do not sign it in. */
    furtherFiles?: string[];
    login?: Omit<AgentSignIn['login'], 'args'>;
  };
  ownSettings?: Omit<OwnSettings, 'promptFiles'> & Partial<OwnSettings>;
  instruction?: Partial<InstructionRoute>;
  /** Where on the screen each pattern counts, and what no pattern can read. */
  status?(patterns: Patterns): Partial<StatusRules>;
  conversations?: Partial<Conversations> & {
    /** For an agent that shows only the start of a conversation's id. */
    wholeId?(start: string, history: History): string;
  };
  helpers?: string[];
}
