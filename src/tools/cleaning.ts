import type { Env } from '../base/env.ts';
import { looksSecret } from '../base/secrets.ts';
import type { Clean } from './formats.ts';
import type { ToolSettings } from './tool.ts';

interface Cleaning {
  /** The caller's environment. */
  env: Env;
  /** The variables that the sandbox gets. A setting may refer to these in place of a token. */
  passed: Record<string, string>;
  /** Whether sandmux's proxy takes the place of the user's. */
  proxied: boolean;
  /** Gives the path inside for a file of certificates. */
  bringCertificates(path: string): string | undefined;
  foundRegistry(url: string): void;
  dropped(what: 'secret' | 'proxy'): void;
}

const PROXY_KEY =
  /(^|[._-])((https?|no|all)[._-]?)?(proxy(host|port|user|password)?$|proxies\b|proxy_servers|nonproxyhosts)/i;
const REFERENCE = /\$\{(?:env\.)?([A-Z_][A-Z\d_]*)(?:\?|:?-[^}]*)?\}/g;
/** A user and password, or conda's token, in a URL. Java's property files escape the colon. */
const URL_SECRET = /(?<=https?\\?:\/\/)[^/\s]*@|\/t\/[\w-]{8,}(?=\/|$)/g;

/** The rule by which one tool's settings come into a sandbox. */
export function cleanerFor(rules: ToolSettings, cleaning: Cleaning): Clean {
  const { env, passed } = cleaning;
  const refersToPassed = (text: string): boolean => {
    const names = [...text.matchAll(REFERENCE)].map(([, name = '']) => name);
    return names.length > 0 && names.every((name) => name in passed);
  };
  const drop = (what: 'secret' | 'proxy'): undefined => void cleaning.dropped(what);
  const withoutSecret = (secret: string): string =>
    /\}@$/.test(secret) && refersToPassed(secret) ? secret : (drop('secret') ?? '');
  const expand = (reference: string, name: string): string =>
    name in passed || looksSecret(name, env[name] ?? '') ? reference : (env[name] ?? reference);

  return (key, written) => {
    if (rules.hostOnly?.test(key)) return undefined;
    if (cleaning.proxied && PROXY_KEY.test(key)) return drop('proxy');
    if (rules.certificate?.test(key) && /^[/~$]/.test(written)) {
      return cleaning.bringCertificates(written.replace(REFERENCE, (_, name: string) => env[name] ?? ''));
    }
    if (/^(true|false)$/i.test(written) || rules.harmless?.test(key)) return written;
    const isRegistry = rules.registry?.test(key) ?? false;
    if (!isRegistry && (rules.secret?.test(key) || looksSecret(lastName(key), key))) {
      const isOnlyReference = /^(Bearer )?$/.test(written.replace(REFERENCE, ''));
      return written === '' || (isOnlyReference && refersToPassed(written)) ? written : drop('secret');
    }
    const value = written.replace(REFERENCE, expand).replace(URL_SECRET, withoutSecret);
    const bare = value.replace(URL_SECRET, '').replace('ssh://git@', '');
    if (looksSecret('', bare) || (value.search(REFERENCE) >= 0 && !refersToPassed(value))) return drop('secret');
    if (isRegistry)
      bare
        .replaceAll('\\', '')
        .match(/https?:\/\/[^\s,|"']+/g)
        ?.forEach(cleaning.foundRegistry);
    return value;
  };
}

/** A registry or a scope may have any name, so only the last part of a key says what the setting is. */
function lastName(key: string): string {
  return key.startsWith('//') ? key.slice(key.indexOf(':', key.lastIndexOf('/'))) : key.split('.').slice(-1).join();
}
