import { isAbsolute, normalize } from 'node:path';
import { domainToASCII } from 'node:url';
import { HOST_SET_NAMES, isHostSet } from '../tools/host-sets.ts';
import { MOUNT_FORMS, readMount } from './mount.ts';
import { matching, word } from './value-types.ts';

/** Such a name becomes part of a path, so it can hold no slash and cannot be `..`. */
export const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u;
export const NAME_RULE = 'up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit';

export const name = matching(`a name of ${NAME_RULE}`, NAME);
/** Its own object, by which the Settings screen and completion know to offer the profiles. */
export const profileName = { ...name };
export const line = matching('one line of text', /^[^\r\n]+$/);
export const imageName = matching(
  'an image name such as "node:22", with no space in it and no dash in front',
  /^[^\s-]\S*$/,
);
export const mount = word(MOUNT_FORMS, readMount);
export const domain = word(
  `a host with no scheme, port or path, "*.host", an IP address or one of the sets ${HOST_SET_NAMES.join(', ')}`,
  readDomain,
);
export const variable = word('"NAME" or "NAME=value"', (text) => (/^[A-Za-z_]\w*(=|$)/.test(text) ? text : undefined));
export const hostFolder = matching('an absolute path, or one that starts with ~/', /^~?\/[^\r\n]+$/);

export const innerPath = word('a relative path that stays inside the project', (text) => {
  const leaves = isAbsolute(text) || /^(~|\.\.)(\/|$)/.test(normalize(text));
  return text === '' || leaves ? undefined : text;
});

/** Addresses are left to the URL parser, because `net.isIP` takes milliseconds to warm up and every launch comes here. */
export function readDomain(text: string): string | undefined {
  const entry = text.trim().toLowerCase();
  if (isHostSet(entry)) return entry;
  if (entry.includes(':')) {
    const address = entry.replace(/^\[(.*)\]$/, '$1');
    return /^[\da-f:.]+$/.test(address) && domainToASCII(`[${address}]`) ? entry : undefined;
  }
  const host = entry.replace(/^\*\./, '').replace(/\.$/, '');
  // The parser would cut a path off, decode %41 and read 1.2 as an address.
  if (host.length > 253 || /[\s/\\?#%@]/.test(host)) return undefined;
  const ascii = domainToASCII(host);
  if (/^[\d.]+$/.test(ascii)) return ascii === entry ? entry : undefined;
  return ascii.split('.').every((label) => /^\w[\w-]{0,62}$/.test(label)) ? entry : undefined;
}
