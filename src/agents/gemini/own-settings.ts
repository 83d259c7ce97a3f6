import { dirname } from 'node:path';
import type { Tree } from '../home.ts';
import type { OwnSettings } from '../own-settings.ts';
import { merged, textAt, textsAt, valueAt } from '../tree.ts';
import { SETTINGS_FILE } from './home.ts';

const POLICIES = '.gemini/policies';
const MODE = 'general.defaultApprovalMode';
const OWN_PROMPT = 'GEMINI.md';

export const ownSettings: OwnSettings = {
  file: SETTINGS_FILE,
  userFiles: (env) =>
    [env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH, SETTINGS_FILE, env.GEMINI_CLI_SYSTEM_SETTINGS_PATH].flatMap(
      (file) => file || [],
    ),
  system: { dir: '/etc/gemini-cli', files: ['settings.json'] },
  envFile: '.gemini/.env',
  restrictions: [
    ...['tools.core', 'tools.exclude', 'tools.confirmationRequired', 'mcp.allowed', 'mcp.excluded', 'admin.*.enabled'],
    ...['security.disable*', 'security.block*', 'security.allowed*', 'security.environmentVariableRedaction'],
    ...['security.enableConseca', 'security.auth.enforcedType', 'admin.secureModeEnabled', MODE],
    ...['model.maxSessionTurns', 'agents', 'skills', 'hooksConfig', 'billing', 'experimental.enableAgents'],
    ...['context.fileFiltering.respect*', 'advanced.excludedEnvVars', 'advanced.ignoreLocalEnv'],
  ],
  rules: (settings) => ({
    folder: POLICIES,
    from: [POLICIES, ...textsAt(settings, 'policyPaths'), ...textsAt(settings, 'adminPolicyPaths')],
  }),
  restrictingVariables: /^GEMINI_RESTRICTED_MODE$/,
  guardHooks: { key: 'hooks.BeforeTool', folder: '.gemini/hooks' },
  trust: {
    file: '.gemini/trustedFolders.json',
    decisions: (tree, settings) =>
      Object.entries(valueAt(settings, 'security.folderTrust.enabled') === false ? {} : tree).map(([path, level]) => ({
        folder: level === 'TRUST_PARENT' ? dirname(path) : path,
        isTrusted: level !== 'DO_NOT_TRUST',
      })),
  },
  providers: [],
  others: ['context.fileName', 'tools.allowed'],
  ignored: [
    ...['$schema', 'policyPaths', 'adminPolicyPaths', 'security.auth.selectedType', 'general.enableAutoUpdate*'],
    ...['privacy', 'ide', 'security.folderTrust'],
  ],
  leftBehind: ['.gemini/extensions'],
  normalize,
  forbidsYolo: (settings) =>
    ['security.disableYoloMode', 'admin.secureModeEnabled'].find((key) => valueAt(settings, key) === true),
  overriddenByYolo: (settings) => (textAt(settings, MODE) === 'plan' ? [MODE] : []),
  promptFiles: (settings) => promptNames(settings).map((name) => [`.gemini/${name}`]),
  hasImports: true,
};

function normalize(settings: Tree): Tree {
  const hasNames = valueAt(settings, 'context.fileName') !== undefined;
  return hasNames ? merged(settings, { context: { fileName: promptNames(settings) } }) : settings;
}

/** The usual name stays among them, because the notices are in that file. */
function promptNames(settings: Tree): string[] {
  return [...new Set([...textsAt(settings, 'context.fileName').filter((name) => !name.includes('/')), OWN_PROMPT])];
}
