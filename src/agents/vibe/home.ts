import type { SetUp, Situation } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { shippedEntry } from '../shipped.ts';

export const SETTINGS_FILE = '.vibe/config.toml';
export const TRUST_FILE = '.vibe/trusted_folders.toml';
export const KEY_VARIABLES = shippedEntry('vibe').key_variables ?? [];

export const home: Quirks['home'] = {
  settings: { [SETTINGS_FILE]: [], [TRUST_FILE]: [] },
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

export function setUp({ trustedDirs, isDistrusted }: Situation): SetUp {
  return {
    settings: {
      [SETTINGS_FILE]: { enable_auto_update: false, enable_update_checks: false, enable_telemetry: false },
      [TRUST_FILE]: isDistrusted ? { trusted: [], untrusted: trustedDirs } : { trusted: trustedDirs },
    },
  };
}
