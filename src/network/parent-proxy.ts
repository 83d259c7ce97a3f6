import ipaddr from 'ipaddr.js';
import { unescape } from 'node:querystring';
import type { Env } from '../base/env.ts';
import { isLocalAddress } from './address.ts';
import { isAddress, normalizeHost, splitPort, type Target, urlTarget } from './host.ts';

/** The proxy through which the user's own machine reaches the network. */
export interface ParentProxy extends Target {
  tls: boolean;
  /** For each request to it: names and values by turns. */
  headers: string[];
}

/** A `tunnel` is CONNECT or SOCKS, and `http` is a plain request. */
export type Traffic = 'tunnel' | 'http';

const VARIABLES = { tunnel: ['https_proxy', 'HTTPS_PROXY'], http: ['http_proxy', 'HTTP_PROXY'] };

/** Reads the usual variables, and gives the function that says which proxy a connection goes through, if any. */
export function parentProxies(env: Env): (target: Target, traffic: Traffic) => ParentProxy | undefined {
  const [tunnel, http] = [VARIABLES.tunnel, VARIABLES.http].map((names) =>
    parseProxy(names.map((name) => env[name]).find(Boolean)),
  );
  const exceptions = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/).filter(Boolean);
  return (target, traffic) => {
    const parent = traffic === 'tunnel' ? tunnel : http;
    // Another machine's loopback is not the one that the user allowed.
    if (!parent || isLocalAddress(target.host)) return undefined;
    return exceptions.some((exception) => covers(exception, target)) ? undefined : parent;
  };
}

/** The variables that name a proxy of a kind that cannot be chained to. */
export function unusableProxyVariables(env: Env): string[] {
  return Object.values(VARIABLES)
    .flat()
    .filter((name) => env[name] && !parseProxy(env[name]));
}

function parseProxy(text: string | undefined): ParentProxy | undefined {
  if (!text) return undefined;
  const url = text.includes('://') ? text : `http://${text}`;
  const target = urlTarget(url);
  if (!target) return undefined;
  const { protocol, username, password } = new URL(url);
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  const headers = username ? ['Proxy-Authorization', `Basic ${credentials}`] : [];
  return { ...target, tls: protocol === 'https:', headers };
}

/** As curl reads NO_PROXY: a name covers its subdomains too, and a range covers addresses. */
function covers(exception: string, { host, port }: Target): boolean {
  if (exception === '*') return true;
  if (ipaddr.isValidCIDR(exception)) {
    const range = ipaddr.parseCIDR(exception);
    return isAddress(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
  }
  const parts = splitPort(exception.replace(/^\*?\./, ''));
  const name = parts && normalizeHost(parts.host);
  return name !== undefined && (parts?.port ?? port) === port && (host === name || host.endsWith(`.${name}`));
}
