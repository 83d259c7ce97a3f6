import type { SharedFile } from '../../credentials/files.ts';
import { formatTarget, isLoopback, splitPort, type Target, urlTarget } from '../host.ts';
import { matchHost, normalizePattern } from '../policy.ts';

/** Where a secret may go. The host may be a pattern. */
export interface Destination extends Target {
  /** Without TLS too, because the user wrote `http://`. */
  plain?: boolean;
}

/** The terms on which a secret is lent. */
export interface Grant {
  name: string;
  hosts: Destination[];
  /** Rules such as `GET /repos/**`. Absent means any request. */
  requests?: string[];
  /** The headers that may carry it besides the usual ones, in lower case. */
  headers?: string[];
  /** Set for an agent's key or sign-in. */
  agent?: string;
  isSubscription?: boolean;
}

/** An agent's credential file, of which the sandbox gets a copy with placeholders. */
export interface SignInPlan {
  agent: string;
  /** Relative to the home. */
  path: string;
  /** Absent until the agent signs in. */
  text?: string;
  shared?: SharedFile;
  providers: SignInProvider[];
}

export interface SignInProvider {
  /** Its top-level name in a file of many providers. */
  id?: string;
  hosts: Destination[];
  /** Where its tokens are issued and refreshed, as host and path. */
  tokenUrls: string[];
}

/** What a session's broker lends. It holds secrets. */
export interface BrokerPlan {
  /** Makes the placeholders this session's alone. */
  salt: string;
  grants: (Grant & { value: string })[];
  signIns: SignInPlan[];
  /** The user's own certificate authorities, as files on the host. */
  certificateFiles: string[];
}

/** The provider that the token at this place in the file belongs to. */
export function providerAt({ providers }: SignInPlan, [name]: string[]): SignInProvider | undefined {
  return providers.find(({ id }) => id === undefined || id === name);
}

/** Every place whose connections the broker opens. */
export function destinationsOf({ grants, signIns }: BrokerPlan): Destination[] {
  const ofSignIns = signIns
    .flatMap(({ providers }) => providers)
    .flatMap(({ hosts, tokenUrls }) => [...hosts, ...tokenUrls.flatMap((url) => urlDestination(`https://${url}`))]);
  return [...grants.flatMap(({ hosts }) => hosts), ...ofSignIns];
}

export function leadsTo(destination: Destination, { host, port }: Target): boolean {
  return destination.port === port && matchHost(new Set([destination.host]), host) !== undefined;
}

/** A bridged port does not say by which of the loopback's names it was reached. */
export function mayReceive(hosts: Destination[], target: Target, isSecure: boolean): boolean {
  const isThere = (place: Destination): boolean =>
    leadsTo(place, target) || (place.port === target.port && isLoopback(place) && isLoopback(target));
  return hosts.some((place) => isThere(place) && (isSecure || place.plain));
}

/** Empty if it is no `http` or `https` URL. */
export function urlDestination(url: string): Destination[] {
  const target = urlTarget(url);
  return target ? [{ ...target, ...(/^http:/i.test(url) && { plain: true }) }] : [];
}

/** Reads `[http://]pattern[:port]`. Empty if it is malformed. */
export function readDestination(entry: string): Destination[] {
  const plain = entry.startsWith('http://');
  const parts = splitPort(entry.replace(/^https?:\/\//, ''));
  const host = parts && normalizePattern(parts.host);
  return host ? [{ host, port: parts.port ?? (plain ? 80 : 443), ...(plain && { plain }) }] : [];
}

export function formatDestination(destination: Destination): string {
  const url = `${destination.plain ? 'http' : 'https'}://${formatTarget(destination)}`;
  return url.replace(destination.plain ? /:80$/ : /:443$/, '');
}
