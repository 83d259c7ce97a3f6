import type { IncomingMessage, ServerResponse } from 'node:http';
import type { SecureContext } from 'node:tls';
import { describeTarget, type Target } from '../host.ts';
import { requestHeaders } from '../proxy/headers.ts';
import type { Opener, Way } from '../proxy/opened.ts';
import { http, type Origin } from '../proxy/origin.ts';
import { Refusal } from '../refusal.ts';
import { deliver, withReadableEncodings } from './answer.ts';
import { Authority } from './certificates.ts';
import type { Exchange } from './exchange.ts';
import { type Destination, type Grant, leadsTo, mayReceive } from './grants.ts';
import { isAllowed, normalizePath } from './request-rules.ts';
import { Scrubber } from './scrubber.ts';
import { type Loan, swapHeaders } from './swap.ts';
import { callTokenEndpoint, type TokenDesk } from './token-endpoint.ts';

/** Where the broker gets the real values. */
export interface Vault {
  loansOf(word: string): Loan[];
  /** Every real value, with its placeholder. */
  secrets(): [secret: string, placeholder: string][];
  /** Absent unless that host and path is a token endpoint of the session's agents. */
  deskAt(url: string): TokenDesk | undefined;
}

export interface BrokerOptions {
  destinations: Destination[];
  vault: Vault;
  /** The authorities by which servers are verified. */
  authorities(): string[];
  onExchange(exchange: Exchange): void;
  /** Told of a request that its grant's rules do not allow. True if the user has allowed it all the same. */
  overrule(grant: Grant, request: string): boolean;
}

/** A wildcard has endless hosts. */
const MOST_CERTIFICATES = 64;

const tls = (): typeof import('node:tls') => process.getBuiltinModule('node:tls');

/** Reads the requests to the granted hosts, and puts the real secrets into those that may have them. */
export class Broker implements Opener {
  readonly authority: Authority;
  private readonly identities = new Map<string, SecureContext>();
  private trusted?: SecureContext;

  constructor(private readonly options: BrokerOptions) {
    this.authority = new Authority(options.destinations.map(({ host }) => host));
  }

  opens(target: Target): boolean {
    return this.options.destinations.some((destination) => leadsTo(destination, target));
  }

  identityFor(host: string): SecureContext {
    if (this.identities.size >= MOST_CERTIFICATES) this.identities.clear();
    const identity = this.identities.get(host) ?? tls().createSecureContext(this.authority.issue(host));
    this.identities.set(host, identity);
    return identity;
  }

  trust(): SecureContext {
    return (this.trusted ??= tls().createSecureContext({ ca: this.options.authorities() }));
  }

  /** Does ahead of time the slow part of a first request to this host. */
  warmUp(host: string): void {
    this.identityFor(host);
    this.trust();
    http();
  }

  carriesPlaceholder(request: IncomingMessage, origin: Way): boolean {
    return this.swap(request, origin).loans.length > 0;
  }

  async forward(request: IncomingMessage, response: ServerResponse, origin: Origin, url: string): Promise<void> {
    const { method = 'GET' } = request;
    const { loans, encoded, ...swapped } = this.swap(request, origin);
    const headers = withReadableEncodings(swapped.headers, request.headers['accept-encoding']);
    const scrubber = (): Scrubber => new Scrubber([...this.options.vault.secrets(), ...encoded]);
    const path = this.checkedPath(request, origin.target, url, loans);

    const endpoint = normalizePath(url).toLowerCase().replace(/\/$/, '');
    const desk = method === 'POST' && origin.isSecure && this.options.vault.deskAt(origin.authority + endpoint);
    if (desk) {
      const scrub = (text: string): string => scrubber().whole(text);
      return callTokenEndpoint(desk, { request, response, origin }, { path: endpoint, headers, scrub });
    }

    const answer = await origin.request(method, path, headers, request);
    const { statusCode: status = 502 } = answer;
    if (status === 401) for (const loan of loans) loan.onRefused?.();
    const { body, done } = deliver(answer, response, scrubber());
    const { grant, credential = '' } = loans.find(({ grant }) => grant.agent) ?? {};
    if (grant?.agent) {
      const payer = { agent: grant.agent, credential, isSubscription: grant.isSubscription === true };
      const { host } = origin.target;
      this.options.onExchange({ ...payer, host, method, path, status, headers: answer.headers, body });
    }
    await done;
  }

  private swap({ rawHeaders }: IncomingMessage, { target, isSecure }: Way): ReturnType<typeof swapHeaders> {
    return swapHeaders(requestHeaders(rawHeaders), (word) =>
      this.options.vault.loansOf(word).filter(({ grant }) => mayReceive(grant.hosts, target, isSecure)),
    );
  }

  /** Where there are rules, the server gets the very path that was checked. */
  private checkedPath({ method = '', headers }: IncomingMessage, target: Target, url: string, loans: Loan[]): string {
    if (method === 'TRACE' && loans.length > 0) throw new Refusal(403, 'sandmux lends no secret to a TRACE request');
    const ruled = loans.map(({ grant }) => grant).filter(({ requests }) => requests);
    if (ruled.length === 0) return url;
    const path = normalizePath(url);
    const call = `${method} ${describeTarget(target)}${path}`;
    for (const grant of ruled) {
      if (isAllowed(grant.requests ?? [], method, url, headers) || this.options.overrule(grant, call)) continue;
      throw new Refusal(
        403,
        `sandmux refused this request: ${grant.name} is lent only for ${grant.requests?.join(', ')}`,
      );
    }
    return path + (/\?[^#]*/.exec(url)?.[0] ?? '');
  }
}
