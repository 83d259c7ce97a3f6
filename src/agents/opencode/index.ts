import type { Agent } from '../agent.ts';
import { home, setUp, signIn } from './home.ts';
import { interaction } from './interaction.ts';
import { providers } from './providers.ts';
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
    baseUrlVariables: ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'],
    providers,
  },
  disallowTools,
  providerTools: [],
  projectFiles: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  home,
  signIn,
  setUp,
};
