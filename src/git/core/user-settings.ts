import { isAbsolute, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { expandHome, xdgDir } from '../../base/paths.ts';
import { valuesOf, type ConfigEntry } from './config-file.ts';

// Which of the user's own git settings a sandbox gets. It is a list of what to carry, because any other key may hold
// a token or name a program that needs the user's desktop, keys or keychain.

const WHOLE_SECTIONS = [
  ...['add', 'advice', 'alias', 'am', 'apply', 'author', 'blame', 'checkout', 'clean', 'color', 'column', 'committer'],
  ...['diff', 'feature', 'fetch', 'filter', 'grep', 'hook', 'i18n', 'index', 'merge', 'notes', 'pretty', 'pull'],
  ...['rebase', 'rerere', 'revert', 'safe', 'stash', 'status', 'trailer', 'versionsort'],
];

const SINGLE_KEYS = {
  branch: 'sort autosetupmerge autosetuprebase',
  commit: 'cleanup status verbose',
  core: `abbrev attributesfile autocrlf checkstat commentchar commentstring eol excludesfile filemode hookspath ignorecase
    precomposeunicode quotepath safecrlf symlinks trustctime whitespace`,
  format: 'pretty signoff',
  init: 'defaultbranch',
  lfs: 'fetchexclude fetchinclude storage',
  log: 'abbrevcommit date decorate follow mailmap',
  push: 'autosetupremote default followtags',
  submodule: 'recurse',
  tag: 'sort',
  user: 'email name useconfigonly',
} as Record<string, string | undefined>;

/** They open a window or check a signature, or name a file of the user's that git cannot do without. */
const CANNOT_WORK = /^(diff|merge)\.(tool|guitool|external|orderfile|verifysignatures)$/;

const SECRET =
  /:\/\/[^\s/]*:[^\s/]*@|:\/\/[\w-]{20,}@|\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-)[\w-]{8,}|(token|passw(or)?d|secret|api[_-]?key|authorization)["']?\s*[=:]\s*["']?[^\s$"']|bearer\s+[^\s$]/i;

/** The user's files of patterns, by the setting that moves each from its place in git's folder of settings. */
export const PATTERN_FILES = { 'core.excludesfile': 'ignore', 'core.attributesfile': 'attributes' };

export function isCarried(key: string, value: string): boolean {
  return isHarmlessKind(key) && !SECRET.test(`${key} ${value}`);
}

/** Where git reads one of `PATTERN_FILES`. A relative setting names a file of each checkout, and gives `undefined`. */
export function patternFile(name: string, setting: string | undefined, env: Env): string | undefined {
  const path =
    setting === undefined ? join(xdgDir(env, 'XDG_CONFIG_HOME', '.config'), 'git', name) : expandHome(setting, env);
  return isAbsolute(path) ? path : undefined;
}

/** What a user would miss of these settings inside, a sentence each. */
export function describeLeftOut(entries: ConfigEntry[]): string[] {
  const names = (found: ConfigEntry[]): string =>
    [...new Set(found.map(({ section, key }) => `${section}.${key}`))].join(', ');
  const signIns = names(
    entries.filter(
      ({ section, key, value }) =>
        value && /^(credential\.helper|http\.(extraheader|sslcert|cookiefile))$/.test(`${section}.${key}`),
    ),
  );
  const secrets = names(
    entries.filter(({ section, key, value }) => isHarmlessKind(`${section}.${key}`) && SECRET.test(value)),
  );
  const hasCertificateFolder = valuesOf(entries, 'http', 'sslcapath').some(Boolean);
  return [
    ...(hasCertificateFolder
      ? ["git's http.sslCAPath stays outside. Put its certificates in one file, and set http.sslCAInfo."]
      : []),
    ...(signIns
      ? [`git's ${signIns} stays outside, so private remotes refuse the sandbox. Fetch and push from your own shell.`]
      : []),
    ...(secrets
      ? [`git's ${secrets} stays outside, because it seems to hold a secret. Have it read a variable instead.`]
      : []),
  ];
}

function isHarmlessKind(key: string): boolean {
  const [section = '', ...rest] = key.split('.');
  // A mirror is of use inside. A rewrite to ssh is not, since the keys stay outside.
  if (section === 'url') return /^url\.https?:\/\/[^@]*\.insteadof$/.test(key);
  // These may be set for one address, which then stands between the section and the name.
  if (section === 'http') return /^http\.([^@]*\.)?(sslcainfo|sslverify|version|postbuffer)$/.test(key);
  if (WHOLE_SECTIONS.includes(section)) return !CANNOT_WORK.test(key);
  return SINGLE_KEYS[section]?.split(/\s+/).includes(rest.join('.')) ?? false;
}
