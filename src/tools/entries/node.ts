import { parse } from 'ini';
import { dirname, join } from 'node:path';
import { defaultUrl } from 'registry-url';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { expandHome } from '../../base/paths.ts';
import { readTextFile } from '../../base/text-file.ts';
import { lines, toml, yaml } from '../formats.ts';
import { firstPlace } from '../places.ts';
import { SESSION_PREFIX, type Tool } from '../tool.ts';

const USER_NPMRC = ['$npm_config_userconfig', '$NPM_CONFIG_USERCONFIG', '.npmrc'];
const GLOBAL_NPMRC = [
  ...['$npm_config_globalconfig', '$NPM_CONFIG_GLOBALCONFIG', '$npm_config_prefix/etc/npmrc'],
  ...['$NPM_CONFIG_PREFIX/etc/npmrc', join(dirname(process.execPath), '../etc/npmrc')],
];
const PNPM_RC = '.config/pnpm/rc';
const PNPM_HOME = ['$PNPM_HOME', '.local/share/pnpm', 'Library/pnpm'];
const NPM_PLACES = /^(prefix|cache|tmp|logs-dir|(user|global)config|(store|cache|state|global|global-bin)-dir)$/;

export const node: Tool = {
  probes: ['node --version'],
  places: [
    { roots: ['$NVM_DIR', '.nvm'], shown: ['versions', 'alias', 'nvm.sh', 'nvm-exec'], prefixes: 'versions/node/*' },
    {
      roots: ['$FNM_DIR', '.local/share/fnm', '.fnm'],
      shown: ['node-versions', 'aliases'],
      prefixes: 'node-versions/*/installation',
    },
    { roots: ['$VOLTA_HOME', '.volta'], shown: ['bin', 'tools', 'layout.v*'], prefixes: 'tools/image/node/*' },
    { roots: ['$COREPACK_HOME', '.cache/node/corepack'], shown: ['v1/*/*', 'lastKnownGood.json'] },
  ],
  versionFiles: ['.nvmrc', '.node-version'],
  settings: { variables: /^COREPACK_(NPM_REGISTRY|ENABLE_\w+)$/, registry: /REGISTRY/, hostSet: '@npm' },
  proxy: ({ helpers }, env) => ({
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${helpers}/node-proxy.cjs`.trim(),
  }),
};

export const npm: Tool = {
  probes: ['npm --version'],
  lockfiles: { 'package-lock.json': 'npm ci', 'npm-shrinkwrap.json': 'npm ci' },
  places: [{ roots: ['$NPM_CONFIG_PREFIX/lib', '$npm_config_prefix/lib'], shown: ['node_modules'] }],
  settings: {
    files: [
      { path: '.npmrc', from: USER_NPMRC, format: lines },
      // nvm refuses to work with a prefix in a variable or in ~/.npmrc, so it goes in the global file.
      {
        path: `${SESSION_PREFIX}/etc/npmrc`,
        from: GLOBAL_NPMRC,
        format: lines,
        added: () => [`prefix=~/${SESSION_PREFIX}`],
      },
    ],
    variables: /^npm_config_(registry|cafile|strict[_-]ssl|ignore[_-]scripts)$/i,
    registry: /:registry$/,
    hostSet: '@npm',
    mainRegistry: npmRegistry,
    certificate: /cafile$/i,
    hostOnly: NPM_PLACES,
    inPrefix: { 'etc/npmrc': lines },
  },
  // A `cafile` in the user's settings would take the place of what Node trusts.
  trust: ({ bundle }, hasOwn): Record<string, string> => (hasOwn ? { npm_config_cafile: bundle } : {}),
  writes: ({ prefix }) => ({ env: { npm_config_globalconfig: `${prefix}/etc/npmrc` } }),
};

/** `node_modules` names the store that it came from, and pnpm refuses to go on with a store at another path. */
export const pnpm: Tool = {
  probes: ['pnpm --version'],
  lockfiles: { 'pnpm-lock.yaml': 'pnpm install --frozen-lockfile' },
  settings: {
    ...npm.settings,
    files: [
      {
        path: PNPM_RC,
        format: lines,
        added: ({ env }) => [`store-dir=${pnpmStore(env) ?? `~/${SESSION_PREFIX}/store`}`],
      },
    ],
    registry: /(^|:)registry$/,
    variables: undefined,
    mainRegistry: undefined,
    inPrefix: undefined,
  },
  writes: ({ env, prefix }) => {
    const store = pnpmStore(env);
    return {
      env: { PNPM_HOME: `${prefix}/pnpm`, pnpm_config_store_dir: store ?? `${prefix}/store` },
      path: [`${prefix}/pnpm`, `${prefix}/pnpm/bin`],
      stores: store ? [store] : [],
    };
  },
};

export const yarn: Tool = {
  probes: ['yarn --version'],
  lockfiles: { 'yarn.lock': 'yarn install' },
  settings: {
    files: [
      {
        path: '.yarnrc',
        format: lines,
        added: () => [`prefix "~/${SESSION_PREFIX}"`, `global-folder "~/${SESSION_PREFIX}/yarn"`],
      },
      { path: '.yarnrc.yml', format: yaml },
    ],
    variables: /^YARN_(NPM_REGISTRY_SERVER|REGISTRY|HTTPS_CA_FILE_PATH)$/,
    registry: /registry_?(server)?$/i,
    hostSet: '@npm',
    certificate: /ca_?file_?(path)?$/i,
    hostOnly: /^(prefix|(--)?(cache|global)-?folder|yarn-?path|plugins\..*)$/i,
  },
  trust: ({ bundle }, hasOwn): Record<string, string> => (hasOwn ? { YARN_HTTPS_CA_FILE_PATH: bundle } : {}),
  proxy: ({ url }) => ({ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url }),
};

export const bun: Tool = {
  probes: ['bun --version'],
  lockfiles: { 'bun.lock': 'bun install', 'bun.lockb': 'bun install' },
  settings: {
    files: [{ path: '.bunfig.toml', format: toml }],
    registry: /^install\.(registry|scopes\.[^.]+)(\.url)?$/,
    hostSet: '@npm',
    certificate: /\.cafile$/,
    hostOnly: /^install\.(globalDir|globalBinDir|cache\.dir)$/,
  },
  writes: ({ prefix }) => ({ env: { BUN_INSTALL: prefix } }),
};

export const deno: Tool = {
  probes: ['deno --version'],
  settings: { variables: /^DENO_(CERT|TLS_CA_STORE)$/, certificate: /^DENO_CERT$/ },
  trust: ({ added }) => ({ DENO_CERT: added }),
  writes: ({ prefix }) => ({ env: { DENO_INSTALL_ROOT: prefix } }),
};

/** The browsers that test runners download. */
export const testBrowsers: Tool = {
  places: [
    {
      roots: ['$PLAYWRIGHT_BROWSERS_PATH', '.cache/ms-playwright'],
      shown: ['chromium*', 'firefox*', 'webkit*', 'ffmpeg*'],
    },
    { roots: ['$PUPPETEER_CACHE_DIR', '.cache/puppeteer'], shown: ['*/*'] },
    { roots: ['$CYPRESS_CACHE_FOLDER', '.cache/Cypress'], shown: ['*/Cypress'] },
  ],
};

/** A project's `.npmrc` is never read, because an agent can write it. */
function npmRegistry(env: Env): string {
  const variable = env.npm_config_registry || env.NPM_CONFIG_REGISTRY;
  const configured = variable ? { value: variable, source: 'npm_config_registry' } : npmSetting('registry', env);
  const url = (configured?.value ?? defaultUrl).replace(/\$\{([^}?]+)\??\}/g, (_, name: string) => env[name] ?? '');
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  throw new UsageError(
    `the npm registry in ${configured?.source} is not an http or https URL, so @npm stands for nothing`,
    'Correct it, or take @npm out of allowed_domains.',
  );
}

function pnpmStore(env: Env): string | undefined {
  const set = npmSetting('store-dir', env, [USER_NPMRC, [PNPM_RC]])?.value;
  const places = set ? [expandHome(set, env)] : PNPM_HOME.map((home) => `${home}/store`);
  return firstPlace(places, env);
}

function npmSetting(
  key: string,
  env: Env,
  files = [USER_NPMRC, GLOBAL_NPMRC],
): { value: string; source: string } | undefined {
  for (const source of files.map((places) => firstPlace(places, env))) {
    const value: unknown = source && source !== '/dev/null' && parse(readTextFile(source) ?? '')[key];
    if (source && typeof value === 'string' && value) return { value, source };
  }
  return undefined;
}
