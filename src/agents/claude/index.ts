import { sessionStartHooks } from '../conversations.ts';
import type { Quirks } from '../quirks.ts';
import { home, setUp, signIn } from './home.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { schedule } from './schedule.ts';
import { status } from './status.ts';
import { transcripts } from './transcripts.ts';

const conversations: Quirks['conversations'] = {
  movedBy: { variable: 'CLAUDE_CONFIG_DIR', path: 'projects' },
  // A plug-in, because a second `--settings` would take the place of the user's.
  follow: (folder, command) => ({
    files: {
      '.claude-plugin/plugin.json': JSON.stringify({ name: 'sandmux' }),
      'hooks/hooks.json': JSON.stringify(sessionStartHooks(command, '')),
    },
    args: [`--plugin-dir=${folder}`],
  }),
  renewInstruction: ['--system-prompt-snapshot', 'off'],
  transcripts,
  schedule,
};

export const claude: Quirks = {
  status,
  conversations,
  ungated: { '.claude/settings.json': { permissions: { defaultMode: 'bypassPermissions' } } },
  // Given as separate words, the names would swallow the arguments after them.
  disallowTools: (names) => ({ args: [`--disallowedTools=${names.join(',')}`] }),
  providerTools: ['WebSearch'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
