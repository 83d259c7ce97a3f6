import type { AgentHome, AgentSignIn, SetUp, Situation } from '../home.ts';

export const SETTINGS_FILE = '.vibe/config.toml';
export const TRUST_FILE = '.vibe/trusted_folders.toml';

export const home: AgentHome = {
  stateDir: '.vibe',
  history: ['logs/', 'vibehistory'],
  volatile: [],
  settings: { [SETTINGS_FILE]: [], [TRUST_FILE]: [] },
  promptFile: '.vibe/AGENTS.md',
  user: {
    movedBy: { '.vibe': 'VIBE_HOME' },
    copies: ['.vibe/skills', '.vibe/prompts', '.vibe/agents', '.agents/skills'],
    keys: {
      [SETTINGS_FILE]: [
        'active_model',
        'system_prompt_id',
        'include_*',
        'auto_compact_threshold',
        'api_timeout',
        'theme',
        'textual_theme',
        'vim_keybindings',
      ],
    },
  },
};

export const signIn: AgentSignIn = {
  files: ['.vibe/.env'],
  signsIn: 1,
  keyVariables: ['MISTRAL_API_KEY'],
  login: { args: ['--setup'] },
};

export function setUp({ trustedDirs, isDistrusted }: Situation): SetUp {
  return {
    settings: {
      [SETTINGS_FILE]: { enable_auto_update: false, enable_update_checks: false, enable_telemetry: false },
      [TRUST_FILE]: isDistrusted ? { trusted: [], untrusted: trustedDirs } : { trusted: trustedDirs },
    },
  };
}
