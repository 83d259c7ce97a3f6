import type { Agent } from '../agent.ts';
import { instruction } from './instruction.ts';
import { interaction } from './interaction.ts';

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  command: 'codex',
  install: 'npm install -g @openai/codex',
  yolo: {
    args: ['--dangerously-bypass-approvals-and-sandbox'],
    unless: [
      '--dangerously-bypass-approvals-and-sandbox',
      '--yolo',
      '--full-auto',
      '--ask-for-approval',
      '-a',
      '--sandbox',
      '-s',
    ],
  },
  instruction,
  interaction,
};
