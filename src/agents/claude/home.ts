import type { SetUp, Situation } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { shippedEntry } from '../shipped.ts';

export const STATE_FILE = '.claude/.claude.json';
export const SETTINGS_FILE = '.claude/settings.json';
export const KEY_VARIABLES = shippedEntry('claude').key_variables ?? [];

export const home: Quirks['home'] = {
  settings: {
    // `fullscreenBootPending` names the process that is starting. Another sandbox cannot see that process, so its Claude
    // would count a crash, and turn the fullscreen renderer off after two.
    [STATE_FILE]: ['customApiKeyResponses', 'primaryApiKey', 'oauthAccount', 'fullscreenBootPending'],
    [SETTINGS_FILE]: ['env.ANTHROPIC_API_KEY', 'env.ANTHROPIC_AUTH_TOKEN', 'env.CLAUDE_CODE_OAUTH_TOKEN'],
  },
  aliases: { '.claude.json': STATE_FILE },
  user: {
    movedBy: { '.claude': 'CLAUDE_CONFIG_DIR' },
    copies: ['skills', 'commands', 'agents', 'hooks', 'rules', 'output-styles', 'themes', 'keybindings.json'].map(
      (name) => `.claude/${name}`,
    ),
    keys: {
      [STATE_FILE]: ['theme', 'editorMode'],
      [SETTINGS_FILE]: [
        'model',
        'theme',
        'editorMode',
        'effortLevel',
        'alwaysThinkingEnabled',
        'outputStyle',
        'language',
        'attribution',
        'includeCoAuthoredBy',
        'cleanupPeriodDays',
        'autoMemoryEnabled',
        'includeGitInstructions',
        'respectGitignore',
        'showThinkingSummaries',
        'spinnerTipsEnabled',
      ],
    },
  },
};

export const signIn: Quirks['signIn'] = {
  login: { token: { pattern: /sk-ant-oat[\w-]+/, variable: 'CLAUDE_CODE_OAUTH_TOKEN' } },
};

export function setUp({ home, trustedDirs, env }: Situation): SetUp {
  const key = env.ANTHROPIC_API_KEY;
  return {
    env: {
      // Moves ~/.claude.json, which can hold a key, into the state folder.
      CLAUDE_CONFIG_DIR: `${home}/.claude`,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      DISABLE_INSTALLATION_CHECKS: '1',
      // Without it, root may not skip permissions.
      IS_SANDBOX: '1',
    },
    settings: {
      [STATE_FILE]: {
        hasCompletedOnboarding: true,
        projects: Object.fromEntries(trustedDirs.map((dir) => [dir, { hasTrustDialogAccepted: true }])),
        ...(key && { customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] } }),
      },
      [SETTINGS_FILE]: { skipDangerousModePermissionPrompt: true },
    },
  };
}
