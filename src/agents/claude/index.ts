import type { Agent } from '../agent.ts';
import { home, setUp, signIn } from './home.ts';
import { instruction } from './instruction.ts';
import { interaction } from './interaction.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';

export const claude: Agent = {
  name: 'claude',
  title: 'Claude Code',
  command: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  yolo: {
    args: ['--dangerously-skip-permissions'],
    unless: ['--dangerously-skip-permissions', '--permission-mode'],
    off: ['--permission-mode', 'default'],
  },
  instruction,
  interaction,
  ungated: { '.claude/settings.json': { permissions: { defaultMode: 'bypassPermissions' } } },
  hosts: {
    model: ['api.anthropic.com'],
    signIn: ['platform.claude.com', 'console.anthropic.com', 'claude.ai', 'claude.com'],
    quiet: ['downloads.claude.ai', 'statsig.anthropic.com', '*.datadoghq.com', '*.sentry.io'],
  },
  // Given as separate words, the names would swallow the arguments after them.
  disallowTools: (names) => ({ args: [`--disallowedTools=${names.join(',')}`] }),
  providerTools: ['WebSearch'],
  projectFiles: ['.claude', '.mcp.json'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
