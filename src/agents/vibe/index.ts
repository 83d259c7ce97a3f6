import type { Agent } from '../agent.ts';
import { interaction } from './interaction.ts';

export const vibe: Agent = {
  name: 'vibe',
  title: 'Vibe',
  command: 'vibe',
  install: 'uv tool install mistral-vibe',
  yolo: { args: ['--agent', 'auto-approve'], unless: ['--agent'] },
  interaction,
};
