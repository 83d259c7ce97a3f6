import type { Agent } from '../agent.ts';
import { home, setUp, signIn } from './home.ts';
import { interaction } from './interaction.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { disallowTools } from './tools.ts';

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  yolo: { args: ['--approval-mode', 'yolo'], unless: ['--approval-mode', '--yolo', '-y'] },
  interaction,
  ungated: {
    '.gemini/settings.json': {
      tools: { allowed: ['run_shell_command', 'write_file', 'replace', 'web_fetch'] },
      security: { auth: { selectedType: 'gemini-api-key' } },
    },
  },
  hosts: {
    model: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com'],
    signIn: ['oauth2.googleapis.com', 'www.googleapis.com'],
    quiet: ['play.googleapis.com'],
  },
  disallowTools,
  providerTools: ['WebSearch', 'WebFetch'],
  projectFiles: ['.gemini'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
