import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { linksOnTheWayTo } from '../../base/links.ts';
import { contains, realPath, userHome } from '../../base/paths.ts';
import { indentedLines, toml } from '../formats.ts';
import { matching } from '../places.ts';
import { type ProjectEnvironment, SESSION_PREFIX, type Situation, type Tool } from '../tool.ts';

const USER_SITES = 'lib/python*/site-packages';
const ENVIRONMENT_NAMES = ['.venv', 'venv', 'env', '.env'];

export const pip: Tool = {
  probes: ['python3 --version', 'pip --version'],
  lockfiles: { 'pdm.lock': 'pdm sync', 'Pipfile.lock': 'pipenv sync --dev' },
  remade: /(^|\/)__pycache__\/[^/]+\.pyc$/,
  perCheckout: [
    '.local/share/virtualenvs',
    '.virtualenvs',
    '.local/share/pdm/venvs',
    '.local/share/hatch/env/virtual/*',
  ],
  places: [
    { roots: ['.local'], shown: [USER_SITES] },
    { roots: ['$RYE_HOME', '.rye'], shown: ['shims', 'self', 'py/*'] },
    { roots: ['.local/share/pdm'], shown: ['venv', 'python/*'] },
  ],
  versionFiles: ['.python-version'],
  machineVariables: /^VIRTUAL_ENV$/,
  settings: {
    files: [
      { path: '.pip/pip.conf', from: ['.pip/pip.conf', '/etc/pip.conf'], format: indentedLines },
      {
        path: '.config/pip/pip.conf',
        from: ['$PIP_CONFIG_FILE', '.config/pip/pip.conf', 'Library/Application Support/pip/pip.conf'],
        format: indentedLines,
      },
    ],
    variables: /^PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST|CERT|REQUIRE_VIRTUALENV|BREAK_SYSTEM_PACKAGES)$/,
    registry: /index[_-]url$|^find-links$/i,
    hostSet: '@pypi',
    certificate: /^(PIP_)?cert$/i,
    hostOnly: /^(cache-dir|log|keyring-provider|client-cert)$/,
    inPrefix: { 'pip.conf': indentedLines, 'etc/pip.conf': indentedLines },
  },
  trust: ({ bundle }) => ({ PIP_CERT: bundle }),
  writes: (situation) => ({
    env: { PYTHONUSERBASE: situation.prefix },
    path: [`${situation.home}/.local/bin`],
    files: userSiteLinks(situation),
  }),
  environments: virtualEnvironments,
};

export const uv: Tool = {
  probes: ['uv --version'],
  lockfiles: { 'uv.lock': 'uv sync' },
  places: [{ roots: ['$UV_PYTHON_INSTALL_DIR', '.local/share/uv/python'], shown: [], prefixes: '*' }],
  settings: {
    files: [{ path: '.config/uv/uv.toml', from: ['$UV_CONFIG_FILE', '.config/uv/uv.toml'], format: toml }],
    variables: /^UV_((DEFAULT_)?INDEX|(EXTRA_)?INDEX_URL|NATIVE_TLS|PYTHON_PREFERENCE|PYTHON_INSTALL_MIRROR)$/,
    registry: /index([._-]url)?$|mirror$/i,
    hostSet: '@pypi',
    hostOnly: /(^|\.)(cache-dir|keyring-provider)$/,
  },
  // The cache and the project are different mounts, between which there are no hard links.
  writes: ({ prefix }) => ({
    env: {
      UV_LINK_MODE: 'copy',
      UV_TOOL_DIR: `${prefix}/uv`,
      UV_TOOL_BIN_DIR: `${prefix}/bin`,
      UV_PYTHON_BIN_DIR: `${prefix}/bin`,
    },
  }),
};

export const pipx: Tool = {
  places: [
    { roots: ['$PIPX_HOME', '.local/share/pipx', '.local/pipx'], shown: ['venvs', 'shared'], prefixes: 'venvs/*' },
  ],
  writes: ({ prefix }) => ({ env: { PIPX_HOME: `${prefix}/pipx`, PIPX_BIN_DIR: `${prefix}/bin` } }),
};

export const poetry: Tool = {
  probes: ['poetry --version'],
  lockfiles: { 'poetry.lock': 'poetry install' },
  perCheckout: ['.cache/pypoetry/virtualenvs', 'Library/Caches/pypoetry/virtualenvs'],
  places: [{ roots: ['$POETRY_HOME', '.local/share/pypoetry'], shown: ['venv', 'python/*'] }],
  settings: {
    files: [{ path: '.config/pypoetry/config.toml', format: toml }],
    registry: /^repositories\..*\.url$/,
    hostSet: '@pypi',
    certificate: /^certificates\..*\.cert$/,
    hostOnly: /^(cache-dir|virtualenvs\.path)$/,
    secret: /^(http-basic|pypi-token)\./,
    uncarried: ['.config/pypoetry/auth.toml'],
  },
};

/** With another base for user installs, Python has to be told of what is in `~/.local`, the user's or the session's. */
function userSiteLinks({ env, homeOnHost }: Situation): Record<string, string> {
  const sites = [userHome(env), homeOnHost]
    .map((home) => join(home, '.local'))
    .flatMap((base) => matching(base, USER_SITES).map((site) => relative(base, site)))
    .filter((site) => /^lib\/python[\d.]+t?\/site-packages$/.test(site));
  const line = (site: string): string => `import os, site; site.addsitedir(os.path.expanduser("~/.local/${site}"))\n`;
  return Object.fromEntries(sites.map((site) => [`${SESSION_PREFIX}/${site}/user-site.pth`, line(site)]));
}

/** Those that work on the host, in the folder and directly below it. */
function virtualEnvironments(dir: string, env: Env): ProjectEnvironment[] {
  return [dir, ...matching(dir, '*')]
    .flatMap((folder) => ENVIRONMENT_NAMES.map((name) => join(folder, name)))
    .filter((path) => existsSync(join(path, 'pyvenv.cfg')) && realPath(path) === path)
    .flatMap((path) => {
      const interpreter = interpreterOf(path);
      if (!interpreter || !existsSync(interpreter) || contains(dir, realPath(interpreter))) return [];
      return [{ path, needs: installationOf(interpreter, env) }];
    });
}

/** The first step out of the environment: its link, or for one that was made with copies, the `home` of its settings. */
function interpreterOf(environment: string): string | undefined {
  const linked = linksOnTheWayTo(join(environment, 'bin/python'))
    .map(({ path, to }) => resolve(dirname(path), to))
    .find((target) => !contains(environment, target));
  const settings = join(environment, 'pyvenv.cfg');
  if (linked || !isPlain(settings)) return linked;
  const home = /^home *= *(\/.*?)\s*$/m.exec(readFileSync(settings, 'utf8'))?.[1];
  return home && join(home, 'python3');
}

/** A sandbox may have chosen the path, so only a real Python counts, and only the parts that it runs on. */
function installationOf(interpreter: string, env: Env): string[] | undefined {
  const program = realPath(interpreter);
  const prefix = dirname(dirname(program));
  const libraries = ['lib', 'lib64']
    .flatMap((lib) => [...matching(prefix, `${lib}/python*/os.py`), ...matching(prefix, `${lib}/pypy*/os.py`)])
    .map(dirname);
  if (!/\/bin\/(python|pypy)[\d.]*t?$/.test(program) || libraries.length === 0) return undefined;
  const isShared = prefix === realPath(userHome(env)) || basename(prefix) === '.local';
  const parts = isShared
    ? [...libraries, ...matching(prefix, 'lib/libpython*')]
    : ['lib', 'lib64', 'ssl', 'include/python*'].flatMap((part) => matching(prefix, part));
  return [interpreter, ...parts.filter((part) => contains(prefix, realPath(part)))];
}

function isPlain(file: string): boolean {
  const stat = lstatSync(file);
  return stat.isFile() && stat.size < 65_536;
}
