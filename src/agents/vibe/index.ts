import type { Agent } from '../agent.ts';
import { home, setUp, signIn } from './home.ts';
import { interaction } from './interaction.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { disallowTools } from './tools.ts';

export const vibe: Agent = {
  name: 'vibe',
  title: 'Vibe',
  command: 'vibe',
  install: 'uv tool install mistral-vibe',
  yolo: { args: ['--agent', 'auto-approve'], unless: ['--agent'] },
  interaction,
  ungated: { '.vibe/config.toml': { default_agent: 'auto-approve' } },
  hosts: {
    model: ['api.mistral.ai', 'codestral.mistral.ai'],
    signIn: ['console.mistral.ai'],
    quiet: [],
  },
  disallowTools,
  providerTools: ['WebSearch'],
  projectFiles: ['.vibe'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
