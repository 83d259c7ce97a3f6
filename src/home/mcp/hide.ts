import { looksSecret } from '../../base/secrets.ts';
import { REFERENCE } from '../../config/mcp.ts';

/** Gives the text that stands for a secret. `label` is what its variable, header or option is called. */
export type Replace = (secret: string, label: string) => string;

/** Variables and headers whose values are settings. Any other may be a secret, whatever it looks like. */
const PLAIN_NAME =
  /(^|[_-])(REGION|LEVEL|MODE|ENV|PROFILE|HOST|PORT|USER|USERNAME|EMAIL|NAME|MODEL|LANG|LOCALE|TZ|TIMEOUT|DIR|FILE|PATH|HOME|URL|URI|ENDPOINT|VERSION|FORMAT|TYPE|TOOLSETS|ACCEPT|AGENT|DEBUG)$/i;
const PLAIN_VALUE = /^(true|false|yes|no|on|off|\d{0,3}|~?\.{0,2}\/[\w./-]*)$/i;
const SHORT_SECRET_NAME = /(^|[_-])(PW|PWD|PAT|SIG|BEARER|JWT)$/i;
const URL_PARTS = /^([a-z][\w+.:-]*:\/\/)(?:(.*)@)?([^/?#]*)([^?#]*)(.*)$/is;

/** A variable's or a header's value. */
export function hideInValue(name: string, value: string, replace: Replace): string {
  const [, scheme = '', rest = ''] = /^((?:Bearer|Basic|Token) +)?(.*)$/is.exec(value) ?? [];
  if (isOnlyReferences(rest)) return scheme + withoutDefaults(name, rest);
  const isPlain = PLAIN_VALUE.test(value) || (PLAIN_NAME.test(name) && !scheme);
  if (isPlain && !isSecretName(name) && hideInWord(value, name, () => '') === value) return value;
  return scheme + replace(rest, name);
}

/** Arguments, where only its looks or the option before it tell a secret. */
export function hideInArguments(words: string[], replace: Replace): string[] {
  return words.map((word, index) => {
    const option = /^--?([\w-]+)$/.exec(words[index - 1] ?? '')?.[1] ?? '';
    if (/^(-\w|--[a-z-]+)$/.test(word)) return word;
    return isSecretName(option) && !/^--[a-z-]+=/.test(word)
      ? hideInValue(option, word, replace)
      : hideInWord(word, option, replace);
  });
}

export function hideInWord(word: string, label: string, replace: Replace): string {
  if (isOnlyReferences(word)) return withoutDefaults(label, word);
  const url = /\s/.test(word) ? null : URL_PARTS.exec(word);
  if (url) return hideInUrl(url, replace);
  const [, start, name = '', value = ''] = /^(-{0,2}([\w.-]+)(?:=|: *))(.+)$/s.exec(word) ?? [];
  if (start && !looksRandom(name) && (isSecretName(name) || !/[\s;]/.test(value)))
    return start + (isSecretName(name) ? hideInValue(name, value, replace) : hideInWord(value, name, replace));
  // A script or some JSON goes as a whole.
  const bare = withoutDefaults(label, word);
  const literal = bare.replace(REFERENCE, '');
  const labels = [...literal.matchAll(/([\w-]+)(?=(?:["']?\s*[=:]|(?<=-\w+) )\s*["']?[^\s"'$])/g)];
  const isSecret = looksSecret('', literal) || looksRandom(literal) || labels.some(([, one = '']) => isSecretName(one));
  return isSecret ? replace(word, label) : bare;
}

function hideInUrl([, scheme, account, host = '', path = '', query = '']: string[], replace: Replace): string {
  const hideRandom = (part: string): string =>
    looksRandom(part) || looksSecret('', part) ? replace(part, 'token') : withoutDefaults('', part);
  const hideAccount = (text: string): string =>
    text.replace(
      /^([^:]*:)?(.*)$/s,
      (_all, user = '', password: string) => hideRandom(user) + hideInValue('password', password, replace),
    );
  return [
    scheme,
    account === undefined ? '' : `${hideAccount(account)}@`,
    (host + path).replace(/([\w.]+)=([^;/]*)|[^/.;]+/g, (part, name?: string, value = '') =>
      name ? `${name}=${hideInValue(name, value, replace)}` : hideRandom(part),
    ),
    query.replace(/([?#&])(?:([^=&#]*)=)?([^&#]*)/g, (_all, mark: string, name: string | undefined, value: string) =>
      name === undefined ? mark + hideRandom(value) : `${mark}${name}=${hideInValue(name, value, replace)}`,
    ),
  ].join('');
}

function isSecretName(name: string): boolean {
  return looksSecret(name, '') || SHORT_SECRET_NAME.test(name);
}

/** Words and package names have few digits among their letters, and few changes of case. */
function looksRandom(text: string): boolean {
  const isMixed = (run: string): boolean =>
    run.length >= 16 && (run.match(/[a-z]\d|\d[a-z]|[a-z][A-Z]|[A-Z]\d|\d[A-Z]/g)?.length ?? 0) >= 4;
  return text.split(/[^\w+-]+/).some(isMixed);
}

function isOnlyReferences(text: string): boolean {
  return text.replace(REFERENCE, '') === '';
}

/** A reference's default may be the secret itself. */
function withoutDefaults(label: string, text: string): string {
  return text.replace(REFERENCE, (reference, name: string, fallback?: string) => {
    const isPlain = !fallback || (!isSecretName(label) && hideInValue(name, fallback, () => '') === fallback);
    return isPlain ? reference : `\${${name}}`;
  });
}
