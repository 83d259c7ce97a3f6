import type { SetUp, Situation, Tree } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { shippedEntry } from '../shipped.ts';
import { textAt } from '../tree.ts';
import { openSealedKey } from './sealed-key.ts';

const OAUTH_FILE = '.gemini/oauth_creds.json';
const ENCRYPTED_FILE = '.gemini/gemini-credentials.json';
export const SETTINGS_FILE = '.gemini/settings.json';
export const KEY_VARIABLES = shippedEntry('gemini').key_variables ?? [];

export const home: Quirks['home'] = {
  settings: { [SETTINGS_FILE]: ['security.auth.selectedType'], '.gemini/projects.json': [] },
  user: {
    movedBy: { '': 'GEMINI_CLI_HOME' },
    copies: ['.gemini/commands', '.gemini/skills', '.gemini/hooks', '.gemini/keybindings.json', '.agents/skills'],
    keys: {
      [SETTINGS_FILE]: [
        'model.name',
        'model.compressionThreshold',
        'modelConfigs',
        'ui.theme',
        'ui.customThemes',
        'general.vimMode',
        'general.preferredEditor',
      ],
    },
  },
};

export const signIn: Quirks['signIn'] = {
  furtherFiles: ['.gemini/google_accounts.json', '.gemini/mcp-oauth-tokens.json', '.gemini/a2a-oauth-tokens.json'],
  accountHosts: ['oauth2.googleapis.com', 'www.googleapis.com'],
  sealedKey: { file: ENCRYPTED_FILE, variable: 'GEMINI_API_KEY', open: openSealedKey },
  login: {
    needs: "Google's sign-in needs a Gemini Code Assist Standard or Enterprise licence",
    settings: { [SETTINGS_FILE]: authType('oauth-personal') },
  },
};

export function setUp({ env, own, settings, files, isDistrusted }: Situation): SetUp {
  return {
    env: { NO_BROWSER: 'true', GEMINI_CLI_TRUST_WORKSPACE: String(!isDistrusted) },
    settings: {
      [SETTINGS_FILE]: {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        ide: { hasSeenNudge: true },
        ...((files.includes(OAUTH_FILE) || files.includes(ENCRYPTED_FILE)) && authType('oauth-personal')),
        ...(own.GEMINI_API_KEY && authType('gemini-api-key')),
        ...(usesVertex(settings, env.GOOGLE_GENAI_USE_VERTEXAI) && authType('vertex-ai')),
      },
    },
  };
}

/** The settings' choice wins over the variable. */
export function usesVertex(settings: Tree, variable: string | undefined): boolean {
  const type = textAt(settings, 'security.auth.enforcedType') ?? textAt(settings, 'security.auth.selectedType');
  return type ? type === 'vertex-ai' : variable === 'true';
}

function authType(selectedType: string): Tree {
  return { security: { auth: { selectedType } } };
}
