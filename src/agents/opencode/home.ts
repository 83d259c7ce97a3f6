import type { Quirks } from '../quirks.ts';
import { providers } from './providers.ts';

export const CONFIG_DIR = '.config/opencode';
const CARRIED_KEYS = ['model', 'small_model', 'theme', 'keybinds', 'username'];

export const home: Quirks['home'] = {
  settings: {},
  // It has no switch for this: unless its plugin kit seems installed, every start asks the npm registry for it.
  seeds: {
    [`${CONFIG_DIR}/node_modules/.keep`]: '',
    [`${CONFIG_DIR}/package-lock.json`]: JSON.stringify({
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    }),
  },
  user: {
    movedBy: { '.config': 'XDG_CONFIG_HOME', '.local/share': 'XDG_DATA_HOME' },
    copies: [
      ...['agent', 'agents', 'command', 'commands', 'skill', 'skills', 'themes'].map((name) => `${CONFIG_DIR}/${name}`),
      '.agents/skills',
    ],
    keys: {
      [`${CONFIG_DIR}/opencode.json`]: CARRIED_KEYS,
      [`${CONFIG_DIR}/opencode.jsonc`]: CARRIED_KEYS,
      [`${CONFIG_DIR}/tui.json`]: ['theme', 'keybinds'],
    },
  },
};

export const signIn: Quirks['signIn'] = {
  furtherFiles: ['.local/share/opencode/mcp-auth.json'],
  keyVariables: Object.values(providers).flatMap(({ variables }) => variables),
  manyProviders: true,
  forwarded: true,
};
