import type { Interaction } from './interaction.ts';
import type { InstructionRoute } from './instruction.ts';

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode', 'vibe'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** Arguments and variables that switch something on. */
export interface Switch {
  args?: string[];
  env?: Record<string, string>;
}

/** All that sandmux knows of one agent. No code outside the table tests an agent's name. */
export interface Agent {
  name: AgentName;
  title: string;
  command: string;
  /** The command that installs it, for error messages. */
  install: string;
  /** Skips its permission prompts. `unless` lists arguments with which the user has chosen a mode of their own. */
  yolo: Switch & { unless: string[] };
  /** Absent where the agent has no flag for an instruction. */
  instruction?: InstructionRoute;
  interaction: Interaction;
}
