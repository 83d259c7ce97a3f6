import type { Agent } from '../agent.ts';
import { interaction } from './interaction.ts';

export const opencode: Agent = {
  name: 'opencode',
  title: 'OpenCode',
  command: 'opencode',
  install: 'npm install -g opencode-ai',
  yolo: { env: { OPENCODE_PERMISSION: '{"*":"allow"}' }, unless: [] },
  interaction,
};
