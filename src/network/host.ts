import { isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import { OWN_HOSTS } from '../guest/proxy-names.ts';

/** Where a connection wants to go. The host is normalised, and an IPv6 address has no brackets. */
export interface Target {
  host: string;
  port: number;
}

const MAX_NAME_LENGTH = 253;
const LABEL = /^(?!-)[a-z0-9_-]{1,63}(?<!-)$/;
/** The URL parser would decode, drop or stop at other ASCII, and so read another name than the one given. */
const NAME_CHARACTERS = /^[\w.\u0080-\uffff-]+$/;

/**
 * The one spelling of a host: lower case, punycode, no trailing dot, and addresses in their usual form, so that
 * `0x7f.1` and `::ffff:127.0.0.1` are both `127.0.0.1`. A malformed host is `undefined`.
 */
export function normalizeHost(text: string): string | undefined {
  if (text.includes(':')) return normalizeIPv6(text.replace(/^\[(.*)\]$/, '$1'));
  if (text.length > 4 * MAX_NAME_LENGTH || !NAME_CHARACTERS.test(text)) return undefined;
  const name = domainToASCII(text).replace(/\.$/, '');
  return name.length <= MAX_NAME_LENGTH && name.split('.').every((label) => LABEL.test(label)) ? name : undefined;
}

/** Whether a normalised host is an address. No name is left that could be taken for one. */
export function isAddress(host: string): boolean {
  return /:|^[\d.]+$/.test(host);
}

export function isLocalName(host: string): boolean {
  return host === 'localhost' || host.endsWith('.localhost');
}

/** Programs in a sandbox connect to these without the proxy, so they are reached as ports of the host. */
export function isLoopback({ host }: Target): boolean {
  return OWN_HOSTS.includes(host);
}

/** Splits `host`, `host:port` or `[address]:port`, leaving the host as it is written. */
export function splitPort(text: string): { host: string; port?: number } | undefined {
  // Node's pattern for IPv6 takes milliseconds to compile, and every launch comes through here.
  if (/:.*:/.test(text) && isIPv6(text)) return { host: text };
  const [, host, digits] = /^(\[[^\]]*\]|[^:]*)(?::(\d{1,5}))?$/.exec(text) ?? [];
  if (host === undefined) return undefined;
  if (digits === undefined) return { host };
  const port = Number(digits);
  return port >= 1 && port <= 65535 ? { host, port } : undefined;
}

export function parseTarget(authority: string, defaultPort?: number): Target | undefined {
  const parts = splitPort(authority);
  const host = parts && normalizeHost(parts.host);
  const port = parts?.port ?? defaultPort;
  return host && port ? { host, port } : undefined;
}

/** Where an `http` or `https` URL leads. */
export function urlTarget(text: string): Target | undefined {
  if (!URL.canParse(text)) return undefined;
  const { protocol, host } = new URL(text);
  if (protocol !== 'http:' && protocol !== 'https:') return undefined;
  return parseTarget(host, protocol === 'http:' ? 80 : 443);
}

export function formatTarget({ host, port }: Target): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function isStandardPort(port: number): boolean {
  return port === 80 || port === 443;
}

/** As a person would write it: without the port where that is 80 or 443. */
export function describeTarget(target: Target): string {
  return isStandardPort(target.port) ? target.host : formatTarget(target);
}

function normalizeIPv6(text: string): string | undefined {
  if (!isIPv6(text) || !URL.canParse(`http://[${text}]`)) return undefined;
  const address = new URL(`http://[${text}]`).hostname.slice(1, -1);
  const mapped = /^::ffff:(\w+):(\w+)$/.exec(address);
  if (!mapped) return address;
  const groups = mapped.slice(1).map((group) => parseInt(group, 16));
  return groups.flatMap((group) => [group >> 8, group & 0xff]).join('.');
}

const PREFIX = 'network:';

/** The id of the inbox item that asks about a target. */
export function inboxId(target: Target): string {
  return PREFIX + formatTarget(target);
}

export function askedTarget(id: string): Target | undefined {
  return id.startsWith(PREFIX) ? parseTarget(id.slice(PREFIX.length)) : undefined;
}
