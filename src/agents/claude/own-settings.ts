import type { Quirks } from '../quirks.ts';
import { textAt } from '../tree.ts';
import { SETTINGS_FILE, STATE_FILE } from './home.ts';

const NO_BYPASS = 'permissions.disableBypassPermissionsMode';
const MODE = 'permissions.defaultMode';

export const ownSettings: Quirks['ownSettings'] = {
  file: SETTINGS_FILE,
  userFiles: () => [SETTINGS_FILE],
  system: { dir: '/etc/claude-code', files: ['managed-settings.json'] },
  projectFiles: ['.claude/settings.local.json', '.claude/settings.json'],
  restrictions: [
    ...['permissions.deny', 'permissions.ask', 'permissions.disable*', 'permissions.block*', MODE],
    ...['allowed*', 'allowManaged*', 'availableModels*', 'blocked*', 'denied*', 'disable*', 'enforce*', 'force*'],
    ...['strict*', 'skillOverrides', 'autoMode.soft_deny', 'autoMode.hard_deny'],
  ],
  // The title is how sandmux tells that it is working.
  restrictingVariables:
    /^(CLAUDE_CODE_(DISABLE_(?!TERMINAL_TITLE)|MAX_)\w+|CLAUDE_CODE_SUBPROCESS_ENV_SCRUB|MAX_(THINKING|MCP_OUTPUT)_TOKENS|DISABLE_(\w+_COMMAND|PROMPT_CACHING\w*|TELEMETRY|ERROR_REPORTING|(AUTO_)?COMPACT)|ENABLE_CLAUDEAI_MCP_SERVERS)$/,
  guardHooks: { key: 'hooks.PreToolUse', folder: '.claude/hooks' },
  providers: ['modelOverrides'],
  others: ['permissions.allow'],
  ignored: ['$schema', 'autoUpdates*', 'feedbackSurveyState', 'skipDangerousModePermissionPrompt'],
  leftBehindKeys: (project) => ({ [STATE_FILE]: [['mcpServers'], ['projects', project, 'mcpServers']] }),
  forbidsYolo: (settings) => (textAt(settings, NO_BYPASS) === 'disable' ? NO_BYPASS : undefined),
  overriddenByYolo: (settings) => (['plan', 'dontAsk'].includes(textAt(settings, MODE) ?? '') ? [MODE] : []),
  hasImports: true,
};
