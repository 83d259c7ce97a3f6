import { isTree } from '../../../agents/home.ts';
import { parseJson } from '../../../base/stored.ts';
import { placeholderFor } from '../../../credentials/placeholders.ts';
import { mapTokens, type Token, tokensBeside } from '../../../credentials/token-file.ts';
import { holdsWithheld, type RenewalRequest } from '../../../credentials/withheld.ts';
import { shortHash } from '../../../home/location.ts';
import type { Vault } from '../../../network/broker/broker.ts';
import { type BrokerPlan, providerAt, type SignInProvider } from '../../../network/broker/grants.ts';
import type { Loan } from '../../../network/broker/swap.ts';
import type { Send, TokenAnswer, TokenDesk } from '../../../network/broker/token-endpoint.ts';
import { Refusal } from '../../../network/refusal.ts';
import { refresh } from './refresh.ts';
import { SignInFile, type Surroundings } from './sign-in-file.ts';

/** A token from a sign-in inside the session, until the agent has put its placeholder in a credential file. */
interface Issued extends Token {
  url: string;
}

/** One session's real secrets. They leave it only in requests to their own hosts, and into the saved set. */
export class SessionVault implements Vault {
  readonly files: SignInFile[];
  private readonly placeholders = new Map<string, string>();
  private readonly issued = new Map<string, Issued>();
  private readonly refused = new Set<string>();

  constructor(
    private readonly plan: BrokerPlan,
    around: Omit<Surroundings, 'conceal'>,
    private readonly askLaptop: (request: RenewalRequest) => Promise<TokenAnswer>,
  ) {
    for (const { value } of plan.grants) this.conceal(value);
    this.files = plan.signIns.map(
      (signIn) => new SignInFile(signIn, { ...around, conceal: (secret) => this.conceal(secret) }),
    );
  }

  secrets(): [string, string][] {
    return [...this.placeholders].map(([secret, placeholder]) => [secret.trim(), placeholder]);
  }

  loansOf(word: string): Loan[] {
    const keys = this.plan.grants
      .filter(({ value }) => this.placeholders.get(value) === word)
      .map(({ value, ...grant }) => ({ grant, value: value.trim(), credential: shortHash(value) }));
    return [...keys, ...this.files.flatMap((file) => this.signInLoans(file, word))];
  }

  deskAt(url: string): TokenDesk | undefined {
    const serves = (provider?: SignInProvider): boolean => provider?.tokenUrls.includes(url) ?? false;
    if (!this.files.some(({ plan }) => plan.providers.some(serves))) return undefined;
    return async (fields, send, how) => {
      for (const file of fields.grant_type === 'refresh_token' ? this.files : []) {
        await this.adopt(file);
        const token = file.tokenFor(String(fields.refresh_token));
        if (token?.role !== 'refresh' || !serves(providerAt(file.plan, token.path))) continue;
        const place = token.path;
        const byLaptop: Send = (sent = {}) =>
          this.askLaptop({ ...how, path: file.plan.path, place, url, fields: sent });
        const asked = { place, fields, wasRefused: (access: string) => this.refused.has(access) };
        return refresh(file, asked, holdsWithheld(token.value) ? byLaptop : send);
      }
      return this.keepTokens(await send(), url);
    };
  }

  /** Takes over what the agent has written to the file. */
  adopt(file: SignInFile): Promise<void> {
    return file.adopt(({ value: placeholder, role, path }) => {
      const token = this.issued.get(placeholder);
      return token?.role === role && providerAt(file.plan, path)?.tokenUrls.includes(token.url)
        ? token.value
        : undefined;
    });
  }

  private conceal(secret: string): string {
    const placeholder = placeholderFor(secret, this.plan.salt);
    this.placeholders.set(secret, placeholder);
    return placeholder;
  }

  private signInLoans(file: SignInFile, word: string): Loan[] {
    const { agent, path, shared, providers } = file.plan;
    const [kept, issued] = [file.tokenFor(word), this.issued.get(word)];
    const token = kept ?? issued;
    // GitHub Copilot's sign-in has one token in both roles.
    const isForRequests =
      token?.role !== 'refresh' || (kept && tokensBeside(file.current, kept.path).access?.value === kept.value);
    if (!token || token.role === 'id' || !isForRequests) return [];
    const provider = kept
      ? providerAt(file.plan, kept.path)
      : providers.find((one) => one.tokenUrls.includes(issued?.url ?? ''));
    const isSubscription = token.role !== 'key';
    const grant = { name: path, hosts: provider?.hosts ?? [], agent, isSubscription };
    const credential = shortHash(shared && isSubscription ? `${shared.id} ${provider?.id}` : token.value);
    return [{ grant, value: token.value, credential, onRefused: () => this.refused.add(token.value) }];
  }

  private keepTokens({ status, text }: TokenAnswer, url: string): TokenAnswer {
    if (status >= 300) return { status, text };
    if (!isTree(parseJson(text))) throw new Refusal(502, 'sandmux cannot find the tokens in this answer to hide them');
    const keep = (token: Token): string => {
      const placeholder = this.conceal(token.value);
      this.issued.set(placeholder, { ...token, url });
      return placeholder;
    };
    return { status, text: mapTokens({ name: 'answer.json', text }, keep) };
  }
}
