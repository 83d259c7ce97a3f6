import { parse } from 'toml';
import { splitAssignment } from '../../base/env.ts';
import type { Tree } from '../home.ts';
import { takeOption } from '../options.ts';
import type { OwnSettings } from '../own-settings.ts';
import { merged, textAt, treeAt, withChanges } from '../tree.ts';
import { SETTINGS_FILE } from './home.ts';

const PROVIDER_KEYS = [
  ...['name', 'base_url', 'wire_api', 'env_key*', 'experimental_bearer_token', 'requires_openai_auth', 'query_params'],
  ...[
    'http_headers',
    'env_http_headers',
    'request_*',
    'stream_*',
    'supports_*',
    'websocket_*',
    'aws.profile',
    'aws.region',
  ],
];
/** Values that would undo `--no-yolo`. */
const UNGATED: Tree = { approval_policy: 'never', sandbox_mode: 'danger-full-access' };

export const ownSettings: OwnSettings = {
  file: SETTINGS_FILE,
  userFiles: () => [SETTINGS_FILE],
  profileFile: (args) => {
    const name = profileIn(args);
    return name && /^[\w-]+$/.test(name) ? `.codex/${name}.config.toml` : undefined;
  },
  system: { dir: '/etc/codex', files: ['managed_config.toml'] },
  envFile: '.codex/.env',
  restrictions: [
    ...['approval_policy', 'sandbox_mode', 'sandbox_workspace_write', 'default_permissions', 'permissions', 'forced_*'],
    ...['web_search', 'tools', 'features', 'apps', 'skills', 'browser_use', 'computer_use', 'allow_login_shell'],
    ...['history', 'memories', 'feedback', 'agents.max_*', 'agents.enabled', 'projects.*.trust_level'],
    ...['inherit', 'exclude', 'include_only', 'filters', 'ignore_*'].map((key) => `shell_environment_policy.${key}`),
  ],
  rules: () => ({ folder: '.codex/rules', from: ['.codex/rules'] }),
  providers: [
    ...['model_provider', 'model_context_window', 'model_auto_compact_*'],
    ...PROVIDER_KEYS.map((key) => `model_providers.*.${key}`),
  ],
  others: ['developer_instructions'],
  ignored: ['analytics', 'check_for_update_on_startup', 'cli_auth_*', 'notice', 'openai_base_url', 'tui.model_avail*'],
  leftBehind: ['.codex/hooks.json', '.codex/agents'],
  normalize,
  overriddenByYolo: (settings) =>
    ['approval_policy', 'sandbox_mode', 'default_permissions'].filter((key) => key in settings),
  promptFiles: () => [['.codex/AGENTS.override.md', '.codex/AGENTS.md']],
};

function normalize({ profile, profiles, ...base }: Tree, args: string[]): Tree {
  const chosen = treeAt({ profiles }, `profiles.${profileIn(args) ?? String(profile)}`);
  const settings = [chosen, ...providerFlags(args)].reduce(merged, base);
  const only = (key: string, keep: (value: unknown) => boolean): Tree =>
    key in settings ? { [key]: filtered(treeAt(settings, key), (_, value) => keep(value)) } : {};
  return {
    ...filtered(settings, (key, value) => UNGATED[key] !== value),
    ...only('projects', (project) => textAt(project, 'trust_level') === 'untrusted'),
  };
}

/** What each `--config` says about providers and their addresses. */
function providerFlags(args: string[]): Tree[] {
  const trees: Tree[] = [];
  takeOption(args, ['--config', '-c'], (pair) => {
    const [key, value] = splitAssignment(pair);
    const path = key.trim().split('.');
    if (value !== undefined && /^(model_providers?|openai_base_url)$/.test(path[0] ?? '')) {
      trees.push(withChanges({}, [{ path, value: configValue(value) }]));
    }
    return false;
  });
  return trees;
}

/** As Codex reads the value of `--config`: TOML where it is that, else the text itself. */
export function configValue(raw: string): unknown {
  try {
    return (parse(`value = ${raw}`) as { value: unknown }).value;
  } catch {
    return raw;
  }
}

function filtered(tree: Tree, keep: (key: string, value: unknown) => boolean): Tree {
  return Object.fromEntries(Object.entries(tree).filter(([key, value]) => keep(key, value)));
}

function profileIn(args: string[]): string | undefined {
  return takeOption(args, ['--profile', '-p']).value;
}
