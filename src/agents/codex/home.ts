import type { AgentHome, AgentSignIn, SetUp, Situation, Tree } from '../home.ts';

const AUTH_FILE = '.codex/auth.json';
const SETTINGS_FILE = '.codex/config.toml';

export const home: AgentHome = {
  stateDir: '.codex',
  history: ['sessions/', 'archived_sessions/', 'memories/', 'skills/', 'history.jsonl', 'session_index.jsonl'],
  volatile: ['shell_snapshots', 'tmp', '.tmp', 'log', 'secrets'],
  settings: { [SETTINGS_FILE]: [] },
  promptFile: '.codex/AGENTS.md',
  user: {
    movedBy: { '.codex': 'CODEX_HOME' },
    copies: ['.codex/prompts', '.codex/skills', '.codex/themes', '.agents/skills'],
    keys: {
      [SETTINGS_FILE]: [
        'model',
        'model_reasoning_effort',
        'model_reasoning_summary',
        'model_verbosity',
        'personality',
        'tui.theme',
        'tui.status_line',
      ],
    },
  },
};

export const signIn: AgentSignIn = {
  files: [AUTH_FILE, '.codex/.credentials.json', '.codex/.env'],
  signsIn: 1,
  keyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  login: { args: ['login', '--device-auth'], asksNothing: true },
};

export function setUp({ lastingHome, trustedDirs, env, files }: Situation): SetUp {
  const key = env.CODEX_API_KEY ?? env.OPENAI_API_KEY;
  const needsFile = key && !files.includes(AUTH_FILE);
  return {
    // Its databases have versions in their names, so they cannot be linked ahead.
    env: { CODEX_SQLITE_HOME: `${lastingHome}/.codex` },
    // Only `codex exec` reads a key from the environment.
    files: needsFile ? { [AUTH_FILE]: JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: key }) } : {},
    settings: {
      [SETTINGS_FILE]: {
        check_for_update_on_startup: false,
        cli_auth_credentials_store: 'file',
        ...(env.OPENAI_BASE_URL && gateway(env.OPENAI_BASE_URL)),
        analytics: { enabled: false },
        // With plugins on, each start fetches their catalogue from GitHub.
        features: { daemon_auto_start: false, plugins: false },
        projects: Object.fromEntries(trustedDirs.map((dir) => [dir, { trust_level: 'trusted' }])),
      },
    },
  };
}

/** The built-in provider would first try a WebSocket for six seconds, which few gateways serve. */
function gateway(url: string): Tree {
  return {
    model_provider: 'gateway',
    model_providers: { gateway: { name: 'Gateway', base_url: url, requires_openai_auth: true } },
  };
}
