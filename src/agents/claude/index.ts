import type { Agent } from '../agent.ts';
import { instruction } from './instruction.ts';
import { interaction } from './interaction.ts';

export const claude: Agent = {
  name: 'claude',
  title: 'Claude Code',
  command: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  yolo: { args: ['--dangerously-skip-permissions'], unless: ['--dangerously-skip-permissions', '--permission-mode'] },
  instruction,
  interaction,
};
