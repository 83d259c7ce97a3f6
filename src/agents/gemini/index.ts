import type { Agent } from '../agent.ts';
import { interaction } from './interaction.ts';

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  yolo: { args: ['--approval-mode', 'yolo'], unless: ['--approval-mode', '--yolo', '-y'] },
  interaction,
};
