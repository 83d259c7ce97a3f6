import type { NetworkMode } from '../config/settings.ts';
import { addressScope, isLocalAddress, isOnOwnNetwork } from './address.ts';
import { isAddress, isLocalName, isStandardPort, normalizeHost, type Target } from './host.ts';
import type { NetworkPlan, ProxyPlan } from './network-plan.ts';

/** `public` is for a host that no list names, under `network = "public"`. */
export type Allowance = 'exact' | 'wildcard' | 'public';

/** Why a target is refused. `nearby` and `unresolved` arise only under `network = "public"`. */
export type Objection = 'unlisted' | 'denied' | 'quiet' | 'local' | 'private' | 'nearby' | 'unresolved';

type Verdict = { allowed: true; by: Allowance } | { allowed: false; because: Objection };

/** One session's rules: its plan's, and the user's answers since. It decides, and connects to nothing. */
export class Policy {
  private readonly allowed: Set<string>;
  private readonly ports: Set<number>;
  private readonly denied: Set<string>;
  private readonly deniedByUser = new Set<string>();
  private readonly quiet: Set<string>;
  private readonly isPublic: boolean;
  /** Patterns that are allowed on one port only, by that port. */
  private readonly endpoints = new Map<number, Set<string>>();

  constructor(rules: Omit<NetworkPlan, 'proxy'> & Omit<ProxyPlan, 'port' | 'hostSets'> & { mode?: NetworkMode }) {
    this.isPublic = rules.mode === 'public';
    this.allowed = new Set(rules.allowedDomains);
    this.ports = new Set(rules.allowedPorts);
    this.denied = new Set(rules.deniedDomains);
    this.quiet = new Set(rules.quietDomains);
    for (const endpoint of rules.endpoints) this.addEndpoint(endpoint);
  }

  /** Judges a target by its name, before anything is resolved. */
  judge({ host, port }: Target): Verdict {
    if (this.isDenied(host)) return { allowed: false, because: 'denied' };
    if (isLocalName(host)) return { allowed: false, because: 'local' };
    const lists = [this.endpoints.get(port), isStandardPort(port) || this.ports.has(port) ? this.allowed : undefined];
    const matches = lists.map((patterns) => patterns && matchHost(patterns, host));
    if (matches.includes('exact')) return { allowed: true, by: 'exact' };
    if (matches.includes('wildcard')) return { allowed: true, by: 'wildcard' };
    if (isLocalAddress(host)) return { allowed: false, because: 'local' };
    if (!this.isPublic) return { allowed: false, because: matchHost(this.quiet, host) ? 'quiet' : 'unlisted' };
    const because = isAddress(host) ? this.objectTo(host, 'public') : undefined;
    return because ? { allowed: false, because } : { allowed: true, by: 'public' };
  }

  /** Whether a list or an answer allows the target, and not only the mode. */
  isListed(target: Target): boolean {
    const verdict = this.judge(target);
    return verdict.allowed && verdict.by !== 'public';
  }

  /** What speaks against an address to which an allowed name resolved. */
  objectTo(address: string, by: Allowance): Objection | undefined {
    const normal = normalizeHost(address);
    // Only a link-local address, with its zone, is both given by a resolver and malformed as a host.
    if (normal === undefined) return 'local';
    if (this.isDenied(normal)) return 'denied';
    const scope = addressScope(normal);
    if (scope === 'local') return scope;
    if (by === 'exact') return undefined;
    if (this.isPublic) return scope === 'private' || isOnOwnNetwork(normal) ? 'nearby' : undefined;
    return scope === 'private' ? scope : undefined;
  }

  /** Allows a pattern on the usual ports, and on this one. It undoes `deny`, but not the settings' denials. */
  allow(pattern: string, port?: number): void {
    this.deniedByUser.delete(pattern);
    this.allowed.add(pattern);
    if (port !== undefined) this.addEndpoint({ host: pattern, port });
  }

  deny(pattern: string): void {
    this.deniedByUser.add(pattern);
  }

  isDenied(host: string): boolean {
    return Boolean(matchHost(this.denied, host) ?? matchHost(this.deniedByUser, host));
  }

  /** Whether a pattern would stay denied after `allow`, by the settings or by a wider `deny`. */
  staysDenied(pattern: string): boolean {
    const wider = new Set([...this.deniedByUser].filter((denied) => denied !== pattern));
    return Boolean(matchHost(this.denied, pattern) ?? matchHost(wider, pattern));
  }

  private addEndpoint({ host, port }: Target): void {
    this.endpoints.set(port, (this.endpoints.get(port) ?? new Set<string>()).add(host));
  }
}

/** The one spelling of `host`, `*.host` or an address. A malformed pattern is `undefined`. */
export function normalizePattern(text: string): string | undefined {
  if (!text.startsWith('*.')) return normalizeHost(text);
  const parent = normalizeHost(text.slice(2));
  return parent && !isAddress(parent) ? `*.${parent}` : undefined;
}

/** How a set of normalised patterns covers a normalised host. `*.x` covers what is below `x`, and not `x` itself. */
export function matchHost(patterns: ReadonlySet<string>, host: string): 'exact' | 'wildcard' | undefined {
  if (patterns.has(host)) return 'exact';
  for (let dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
    if (patterns.has(`*${host.slice(dot)}`)) return 'wildcard';
  }
  return undefined;
}
