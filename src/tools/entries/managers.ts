import { lines, replacedBy, toml, yaml } from '../formats.ts';
import type { Tool } from '../tool.ts';

/** pyenv, rbenv and the managers that copy them. */
export function shimManager(name: string): Tool {
  const shown = ['bin', 'libexec', 'shims', 'versions', 'version', 'plugins', 'completions', `${name}.d`];
  return {
    places: [{ roots: [`$${name.toUpperCase()}_ROOT`, `.${name}`], shown, prefixes: 'versions/*' }],
    machineVariables: new RegExp(`^${name.toUpperCase()}_VERSION$`),
  };
}

export const asdf: Tool = {
  places: [
    { roots: ['$ASDF_DATA_DIR', '.asdf'], shown: ['shims', 'plugins', 'installs'], prefixes: 'installs/*/*' },
    { roots: ['$ASDF_DIR', '.asdf'], shown: ['bin', 'lib', 'asdf.sh', 'defaults', 'version.txt'] },
  ],
  versionFiles: ['.tool-versions'],
  machineVariables: /^ASDF_\w+_VERSION$/,
  settings: { files: [{ path: '.asdfrc', format: lines }] },
};

export const mise: Tool = {
  probes: ['mise current'],
  places: [
    {
      roots: ['$MISE_DATA_DIR', '.local/share/mise'],
      shown: ['shims', 'plugins', 'installs'],
      prefixes: 'installs/*/*',
    },
  ],
  machineVariables: /^MISE_(ENV|\w+_VERSION)$/,
  settings: {
    files: [
      {
        path: '.config/mise/config.toml',
        from: ['$MISE_GLOBAL_CONFIG_FILE', '$MISE_CONFIG_DIR/config.toml', '.config/mise/config.toml'],
        format: toml,
      },
      ...['.mise.toml', 'mise.toml'].map((path) => ({ path, format: toml })),
    ],
    hostOnly: /^(tasks|hooks|watch_files|env\._)\./,
    secret: /^(env|vars)\./,
    harmless: /^tools\.[^.]+$/,
  },
  // Its trust goes by path, which a new worktree would not have. In a sandbox there is nothing for it to guard.
  writes: () => ({ env: { MISE_TRUSTED_CONFIG_PATHS: '/' } }),
};

export const sdkman: Tool = {
  places: [
    {
      roots: ['$SDKMAN_DIR', '.sdkman'],
      shown: ['candidates', 'bin', 'src', 'libexec', 'contrib', 'etc/config', 'var/candidates', 'var/platform'],
      prefixes: 'candidates/*/*',
    },
  ],
};

export const conda: Tool = {
  probes: ['conda --version', 'micromamba --version'],
  places: [
    {
      roots: ['miniforge3', 'miniconda3', 'anaconda3', 'mambaforge'],
      shown: ['bin', 'condabin', 'lib', 'include', 'share', 'ssl', 'etc', 'conda-meta', 'envs/*'],
      prefixes: 'envs/*',
    },
    { roots: ['$MAMBA_ROOT_PREFIX', 'micromamba', '.local/share/mamba'], shown: [], prefixes: 'envs/*' },
    { roots: ['.conda'], shown: [], prefixes: 'envs/*' },
    { roots: ['$PIXI_HOME', '.pixi'], shown: ['bin'], prefixes: 'envs/*' },
  ],
  prefixMarker: 'conda-meta/history',
  machineVariables: /^CONDA_(PREFIX|DEFAULT_ENV|EXE)$/,
  settings: {
    files: [{ path: '.condarc', from: ['$CONDARC', '.condarc'], format: yaml }],
    certificate: /^ssl_verify$/,
    hostOnly: /^(pkgs|envs)_dirs$/,
    inPrefix: {
      '.condarc': yaml,
      // The first two hold an environment's variables, and the others the URLs of its packages with their tokens.
      'conda-meta/state': replacedBy('{}'),
      'etc/conda/activate.d/env_vars.sh': replacedBy(''),
      'pkgs/urls.txt': replacedBy(''),
      'pkgs/urls': replacedBy(''),
    },
  },
};
