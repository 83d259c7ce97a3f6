import type { AgentHome, AgentSignIn, SetUp, Situation, Tree } from '../home.ts';
import { textAt } from '../tree.ts';
import { openSealedKey } from './sealed-key.ts';

const OAUTH_FILE = '.gemini/oauth_creds.json';
const ENCRYPTED_FILE = '.gemini/gemini-credentials.json';
export const SETTINGS_FILE = '.gemini/settings.json';

export const home: AgentHome = {
  stateDir: '.gemini',
  history: ['tmp/', 'history/', 'extensions/'],
  volatile: [],
  settings: { [SETTINGS_FILE]: ['security.auth.selectedType'], '.gemini/projects.json': [] },
  promptFile: '.gemini/GEMINI.md',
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

export const signIn: AgentSignIn = {
  files: [
    OAUTH_FILE,
    ENCRYPTED_FILE,
    '.gemini/.env',
    '.gemini/google_accounts.json',
    '.gemini/mcp-oauth-tokens.json',
    '.gemini/a2a-oauth-tokens.json',
  ],
  signsIn: 3,
  keyVariables: ['GEMINI_API_KEY'],
  tokenUrls: ['oauth2.googleapis.com/token'],
  accountHosts: ['oauth2.googleapis.com', 'www.googleapis.com'],
  sealedKey: { file: ENCRYPTED_FILE, variable: 'GEMINI_API_KEY', open: openSealedKey },
  login: {
    needs: "Google's sign-in needs a Gemini Code Assist Standard or Enterprise licence",
    // It has no sign-in command, but asks at its start.
    args: ['--prompt-interactive=/quit'],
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
