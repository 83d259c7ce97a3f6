import type { SetUp, Situation, Tree } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { shippedEntry } from '../shipped.ts';
import { textAt, treeAt, valueAt } from '../tree.ts';

const AUTH_FILE = '.codex/auth.json';
export const SETTINGS_FILE = '.codex/config.toml';
export const KEY_VARIABLES = shippedEntry('codex').key_variables ?? [];

export const home: Quirks['home'] = {
  settings: { [SETTINGS_FILE]: [] },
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
        'plan_mode_reasoning_effort',
        'project_doc_*',
        'review_model',
        'service_tier',
        'tui.theme',
        'tui.status_line',
      ],
    },
  },
};

export const signIn: Quirks['signIn'] = {
  furtherFiles: ['.codex/.credentials.json', '.codex/.env'],
  accountHosts: ['auth.openai.com'],
  login: {
    asksNothing: true,
    needs: "Device code sign-in must be switched on in ChatGPT's security settings, or by the workspace's admin",
  },
};

export function setUp({ lastingHome, trustedDirs, own, settings, files }: Situation): SetUp {
  const keyVariable = KEY_VARIABLES.find((name) => own[name]);
  const usesOpenAi = (textAt(settings, 'model_provider') ?? 'openai') === 'openai';
  const url = usesOpenAi ? own.OPENAI_BASE_URL : undefined;
  // Only `codex exec` reads a key from the environment. But one in this file also goes to chatgpt.com.
  const needsFile = keyVariable && !url && !files.includes(AUTH_FILE) && usesSignIn(settings);
  const projects = treeAt(settings, 'projects');
  const isUntrusted = trustedDirs.some((dir) => textAt(projects[dir], 'trust_level') === 'untrusted');
  const trust = { trust_level: isUntrusted ? 'untrusted' : 'trusted' };
  return {
    // Its databases have versions in their names, so they cannot be linked ahead.
    env: { CODEX_SQLITE_HOME: `${lastingHome}/.codex` },
    files: needsFile ? { [AUTH_FILE]: JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: own[keyVariable] }) } : {},
    settings: {
      [SETTINGS_FILE]: {
        check_for_update_on_startup: false,
        cli_auth_credentials_store: 'file',
        ...(url && gateway(url, keyVariable)),
        analytics: { enabled: false },
        // With plugins on, each start fetches their catalogue from GitHub.
        features: { daemon_auto_start: false, plugins: false },
        projects: Object.fromEntries(trustedDirs.map((dir) => [dir, trust])),
      },
    },
  };
}

/** Whether the chosen provider takes the sign-in in `auth.json`. */
export function usesSignIn(settings: Tree): boolean {
  const id = textAt(settings, 'model_provider') ?? 'openai';
  const provider = treeAt(settings, 'model_providers')[id];
  const hasOwnKey = ['env_key', 'experimental_bearer_token'].some((key) => textAt(provider, key));
  return id === 'openai' || (valueAt(provider, 'requires_openai_auth') === true && !hasOwnKey);
}

/** The built-in provider would first try a WebSocket for six seconds, which few gateways serve. */
function gateway(url: string, keyVariable: string | undefined): Tree {
  const auth = keyVariable ? { env_key: keyVariable } : { requires_openai_auth: true };
  return { model_provider: 'gateway', model_providers: { gateway: { name: 'Gateway', base_url: url, ...auth } } };
}
