import type { Agent } from '../agent.ts';
import { home, setUp, signIn } from './home.ts';
import { instruction } from './instruction.ts';
import { interaction } from './interaction.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { disallowTools } from './tools.ts';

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
  ungated: { '.codex/config.toml': { approval_policy: 'never', sandbox_mode: 'danger-full-access' } },
  hosts: {
    model: ['api.openai.com', 'chatgpt.com'],
    signIn: ['auth.openai.com'],
    // The first serves the tip that it shows at its start.
    quiet: ['raw.githubusercontent.com', 'ab.chatgpt.com', '*.sentry.io'],
  },
  disallowTools,
  providerTools: ['WebSearch', 'Apps'],
  projectFiles: ['.codex'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
