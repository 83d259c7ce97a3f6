import type { Agent } from '../agent.ts';
import { home, signIn } from './home.ts';
import { interaction } from './interaction.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { setUp } from './set-up.ts';
import { disallowTools } from './tools.ts';

export const opencode: Agent = {
  name: 'opencode',
  title: 'OpenCode',
  command: 'opencode',
  install: 'npm install -g opencode-ai',
  yolo: { env: { OPENCODE_PERMISSION: '{"*":"allow"}' }, unless: [] },
  interaction,
  hosts: {
    model: ['opencode.ai'],
    signIn: [],
    quiet: ['models.opencode.ai', 'models.dev'],
  },
  disallowTools,
  providerTools: [],
  projectFiles: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
